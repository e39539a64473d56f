package io.github.availexporter.starter;

import java.math.BigDecimal;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.util.Comparator;
import java.util.function.BiConsumer;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.core.env.Environment;

/** Writes the indicators' names, statuses and times as a Server-Timing header. */
final class ServerTiming {
    /** The first entry, by which the exporter knows that the starter is there. */
    private static final String MARK = "availexporter-starter";
    /** Servers and proxies fail a response whose headers pass 4 or 8 KiB, and that would change the verdict. */
    private static final int MAX_LENGTH = 2048;

    interface Header {
        void write(int statusCode, BiConsumer<String, String> addHeader);
    }

    private final IndicatorObserver observer;
    private final AvailabilityListener availability;
    private final Shutdown shutdown;
    private final Requests requests;
    private final Audience audience;
    private final DirectCallers directCallers;

    ServerTiming(Environment settings, IndicatorObserver observer, AvailabilityListener availability, Shutdown shutdown,
            Requests requests, Guard guard) {
        this.requests = requests;
        this.observer = observer;
        this.availability = availability;
        this.shutdown = shutdown;
        audience = guard.get(() -> Audience.of(Binder.get(settings)), Audience.NOBODY);
        directCallers = new DirectCallers(System::nanoTime, guard.get(DirectCallers::readBootId, ""));
    }

    boolean isFor(DirectCallers.Call call) {
        return audience == Audience.EVERYBODY || audience == Audience.DIRECT_CALLERS && directCallers.includes(call);
    }

    /** Called as a health request arrives. With no view of the indicators there is no header, so that the exporter times them itself. */
    Header begin(Requests.Kind kind) {
        long arrived = observer.indicators.now();
        return (statusCode, addHeader) -> {
            if (observer.isInstalled() && !turnsAway(statusCode)) {
                addHeader.accept("Server-Timing", value(arrived, kind == Requests.Kind.HEALTH_ROOT));
            }
        };
    }

    /** A caller that may not see the service's health learns nothing here either. A 404 answers a path that names no component. */
    private static boolean turnsAway(int statusCode) {
        return statusCode >= 300 && statusCode < 500 && statusCode != 404;
    }

    private String value(long arrived, boolean root) {
        var readings = observer.indicators.readings(arrived, root);
        readings.sort(Comparator.comparing(reading -> reading.status().equals("UP"))); // Bad news must not be what is cut off.
        var value = new StringBuilder(MARK).append(ownStatus()).append(requests.counts());
        for (var reading : readings) {
            String time = reading.nanos() < 0 ? "" : ";dur=" + BigDecimal.valueOf(reading.nanos() / 1000, 3).toPlainString();
            String entry = ", " + token(reading.name()) + ";status=" + token(reading.status()) + time;
            if (value.length() + entry.length() <= MAX_LENGTH) {
                value.append(entry);
            }
        }
        return value.toString();
    }

    /** Where Spring's probes are off, nothing else in a response shows these. */
    private String ownStatus() {
        if (shutdown.hasBegun()) {
            return ";status=stopping";
        }
        return availability.hasRefused() ? ";status=refusing" : "";
    }

    private static String token(String text) {
        return URLEncoder.encode(text, StandardCharsets.UTF_8).replace("+", "%20");
    }
}
