package shop;

import java.util.logging.LogManager;

/** Keeps Tomcat's log through the stop. The JVM's own manager closes it in a hook that races with Spring's. */
public class LastingLogManager extends LogManager {
    @Override
    public void reset() {
    }
}
