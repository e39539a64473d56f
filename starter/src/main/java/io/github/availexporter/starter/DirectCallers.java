package io.github.availexporter.starter;

import java.io.IOException;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.LongSupplier;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;

/**
 * Tells callers on the private network from those for whom a proxy speaks. A proxy may add no header, but its clients
 * cannot name the instance's machine: they know neither its private address nor its boot id.
 */
final class DirectCallers {
    /** One request. An address is null where it is not known. */
    record Call(String from, String to, UnaryOperator<String> headers) {}

    static final String MACHINE = "Availexporter-Machine";

    /** A server that heeds these gives us the addresses that its caller chose. */
    private static final List<String> PROXY_HEADERS = List.of("Forwarded", "X-Forwarded-For", "X-Forwarded-Host", "X-Real-IP", "Via");
    private static final Pattern PRIVATE_ADDRESS = Pattern.compile(
            "(127|10|192\\.168|169\\.254|172\\.(1[6-9]|2\\d|3[01])|100\\.(6[4-9]|[7-9]\\d|1[01]\\d|12[0-7]))\\.[\\d.]+"
                    + "|\\[?((f[cd]\\p{XDigit}{2}|fe80):.*|(0:0:0:0:0:0:0|:):1(%.*|])?)");
    private static final Pattern IPV4 = Pattern.compile("((25[0-5]|(2[0-4]|1\\d|[1-9]|)\\d)(\\.(?!$)|$)){4}");
    private static final Pattern IPV6 = Pattern.compile("\\[?(\\p{XDigit}*:[\\p{XDigit}:.]+)(%.*|])?");
    /** So long is a caller shut out after naming another address, so that nobody can try them all. */
    private static final long PAUSE = Duration.ofMinutes(1).toNanos();

    private final Map<String, Long> guessedAt = new ConcurrentHashMap<>();
    private final LongSupplier nanoTime;
    private final String bootId;

    DirectCallers(LongSupplier nanoTime, String bootId) {
        this.nanoTime = nanoTime;
        this.bootId = bootId;
    }

    /** Returns Linux's random id, which every process and container on the machine can read. It is empty elsewhere. */
    static String readBootId() {
        try {
            return Files.readString(Path.of("/proc/sys/kernel/random/boot_id")).strip();
        } catch (IOException notLinux) {
            return "";
        }
    }

    boolean includes(Call call) {
        String named = call.headers().apply(MACHINE);
        boolean mayBeDirect = named != null && !named.isEmpty() && call.from() != null && PRIVATE_ADDRESS.matcher(call.from()).matches()
                && PROXY_HEADERS.stream().allMatch(name -> call.headers().apply(name) == null);
        return mayBeDirect && (named.equals(bootId) || knowsTheAddress(call, parse(named)));
    }

    /** Anybody knows the loopback address, so that proves nothing. */
    private boolean knowsTheAddress(Call call, InetAddress named) {
        if (named == null || named.isLoopbackAddress()) {
            return false;
        }
        long now = nanoTime.getAsLong();
        guessedAt.values().removeIf(at -> now - at > PAUSE);
        if (!named.equals(parse(call.to()))) {
            guessedAt.put(call.from(), now);
        }
        return !guessedAt.containsKey(call.from());
    }

    /** Returns null for a name, which InetAddress would look up. */
    private static InetAddress parse(String address) {
        if (address == null) {
            return null;
        }
        var six = IPV6.matcher(address);
        try {
            if (six.matches()) {
                return InetAddress.getByName('[' + six.group(1) + ']');
            }
            return IPV4.matcher(address).matches() ? InetAddress.getByName(address) : null;
        } catch (UnknownHostException malformed) {
            return null;
        }
    }
}
