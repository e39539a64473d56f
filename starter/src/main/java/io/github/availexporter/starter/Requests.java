package io.github.availexporter.starter;

import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.IntSupplier;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.core.env.Environment;
import org.springframework.util.StringUtils;

/** Tells the service's own requests from those that only watch it, and counts the former. */
final class Requests {
    enum Kind {
        WORK,
        /** Work on the management port, for which the main port's drain does not wait. */
        MANAGEMENT,
        HEALTH_ROOT, HEALTH_PART, MONITORING;

        boolean isCounted() {
            return this == WORK || this == MANAGEMENT;
        }

        boolean isHealth() {
            return this == HEALTH_ROOT || this == HEALTH_PART;
        }
    }

    private record Paths(String actuator, String health, Set<String> additional, List<String> monitoring) {}

    private static final int SHARED = -1;

    private final LongAdder inFlight = new LongAdder();
    private final LongAdder onManagementPort = new LongAdder();
    private final LongAdder served = new LongAdder();
    private final LongAdder failed = new LongAdder();
    private final LongAdder clientErrors = new LongAdder();
    private final LongAdder micros = new LongAdder();
    private final Environment settings;
    private final Paths paths;
    private volatile Integer managementPort;

    Requests(Environment settings, Guard guard) {
        this.settings = settings;
        paths = guard.get(() -> paths(Binder.get(settings)), new Paths("/actuator", "/actuator/health", Set.of(), List.of()));
    }

    private static Paths paths(Binder settings) {
        String base = settings.bind("management.endpoints.web.base-path", String.class).orElse("/actuator");
        UnaryOperator<String> pathOf = id -> tidy(base)
                + tidy(settings.bind("management.endpoints.web.path-mapping." + id, String.class).orElse(id));
        var additional = new HashSet<String>();
        if (settings.bind("management.endpoint.health.probes.add-additional-paths", Boolean.class).orElse(false)) {
            additional.addAll(Set.of("/livez", "/readyz"));
        }
        var groups = settings.bind("management.endpoint.health.group", Bindable.mapOf(String.class, Object.class)).orElse(Map.of());
        for (String group : groups.keySet()) {
            settings.bind(ConfigurationPropertyName.adapt("management.endpoint.health.group." + group + ".additional-path", '.'),
                    Bindable.of(String.class)).ifBound(path -> additional.add(tidy(path.substring(path.indexOf(':') + 1))));
        }
        return new Paths(tidy(base), pathOf.apply("health"), additional, Stream.of("info", "metrics", "prometheus").map(pathOf).toList());
    }

    private static String tidy(String path) {
        return StringUtils.trimTrailingCharacter('/' + StringUtils.trimLeadingCharacter(path.strip(), '/'), '/');
    }

    /** The path is the one within the application, without a context path. */
    Kind kindOf(String path, IntSupplier port) {
        if (isAtOrBelow(path, paths.actuator())) {
            // With a management port, Actuator's paths on the main port are the service's own.
            int management = managementPort();
            if (management == SHARED || management == port.getAsInt()) {
                return kindInActuator(path, management == SHARED ? Kind.WORK : Kind.MANAGEMENT);
            }
        }
        return paths.additional().contains(path) ? Kind.HEALTH_PART : Kind.WORK;
    }

    /** It is known only once the servers have started, and is too slow to look up for each request. */
    private int managementPort() {
        if (managementPort == null) {
            Integer management = settings.getProperty("local.management.port", Integer.class);
            Integer main = settings.getProperty("local.server.port", Integer.class);
            if (management == null) {
                return SHARED;
            }
            managementPort = management.equals(main) ? SHARED : management;
        }
        return managementPort;
    }

    private Kind kindInActuator(String path, Kind otherwise) {
        if (isAtOrBelow(path, paths.health())) {
            return path.length() <= paths.health().length() + 1 ? Kind.HEALTH_ROOT : Kind.HEALTH_PART;
        }
        if (paths.additional().contains(path)) {
            return Kind.HEALTH_PART;
        }
        boolean mayBeItsOwn = otherwise == Kind.WORK && paths.actuator().isEmpty(); // Such as a page of the service at /info.
        return !mayBeItsOwn && paths.monitoring().stream().anyMatch(base -> isAtOrBelow(path, base)) ? Kind.MONITORING : otherwise;
    }

    private static boolean isAtOrBelow(String path, String base) {
        return path.startsWith(base) && (path.length() == base.length() || path.charAt(base.length()) == '/');
    }

    /** Returns the time to give to ended. */
    long began(Kind kind) {
        (kind == Kind.WORK ? inFlight : onManagementPort).increment();
        return System.nanoTime();
    }

    void ended(Kind kind, long began, int statusCode) {
        (kind == Kind.WORK ? inFlight : onManagementPort).decrement();
        if (kind == Kind.WORK && statusCode != 404) { // That is what the exporter's search for endpoints gets.
            micros.add((System.nanoTime() - began) / 1000);
            (statusCode >= 500 ? failed : statusCode >= 400 ? clientErrors : served).increment();
        }
    }

    boolean managementPortIsBusy() {
        return onManagementPort.sum() > 0;
    }

    /** The parameters of Server-Timing that count the requests; empty before the first. */
    String counts() {
        long failures = failed.sum();
        long clientErrorCount = clientErrors.sum();
        long total = failures + clientErrorCount + served.sum();
        long active = inFlight();
        return total + active == 0 ? "" : ";requests=" + total + ";failed=" + failures + ";client_errors=" + clientErrorCount
                + ";micros=" + micros.sum() + ";in_flight=" + active;
    }

    /** A sum taken while requests come and go can see an end without its beginning. */
    long inFlight() {
        return Math.max(0, inFlight.sum());
    }
}
