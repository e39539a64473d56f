package io.github.availexporter.starter;

import static io.github.availexporter.starter.DirectCallers.MACHINE;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DirectCallersTest {
    private static final String BOOT_ID = "5d0c1b7e-3f52-4a86-9c41-0e7b2a6d8f13";

    private final AtomicLong clock = new AtomicLong();
    private final DirectCallers callers = new DirectCallers(clock::get, BOOT_ID);

    private boolean includes(String from, String to, Map<String, String> headers) {
        return callers.includes(new DirectCallers.Call(from, to, headers::get));
    }

    @ParameterizedTest
    @CsvSource({
        "127.0.0.6, true", "10.1.2.3, true", "172.31.0.1, true", "192.168.0.1, true", "100.64.0.1, true", "fd00:0:0:0:0:0:0:7, true",
        "0:0:0:0:0:0:0:1, true", "[0:0:0:0:0:0:0:1], true", "::1, true",
        "172.32.0.1, false", "100.128.0.1, false", "192.0.2.1, false", "2001:db8:0:0:0:0:0:1, false", "10.example.com, false", ", false",
    })
    void knowsAPrivateAddress(String from, boolean included) {
        assertThat(includes(from, "10.1.2.3", Map.of(MACHINE, "10.1.2.3"))).isEqualTo(included);
    }

    @ParameterizedTest
    @CsvSource({
        "10.1.2.3, 10.1.2.3, true", "fd00:0:0:0:0:0:0:7%eth0, fd00::7, true",
        "10.1.2.3, 10.1.2.4, false", "10.1.2.3, 127.0.0.1, false", "10.1.2.3, 10.1.2.300, false", "10.1.2.3, :::, false",
        "10.1.2.3, shop.example, false", ", 10.1.2.3, false",
        "127.0.0.1, 127.0.0.1, false", "::1, ::1, false", "127.0.0.1, " + BOOT_ID + ", true", "172.17.0.2, " + BOOT_ID + ", true",
    })
    void wantsTheMachinesPrivateAddressOrItsBootId(String to, String named, boolean included) {
        assertThat(includes("127.0.0.1", to, Map.of(MACHINE, named))).isEqualTo(included);
    }

    @Test
    void takesNoEmptyNameForAMissingBootId() {
        var call = new DirectCallers.Call("127.0.0.1", "127.0.0.1", Map.of(MACHINE, "")::get);
        assertThat(new DirectCallers(clock::get, "").includes(call)).isFalse();
    }

    @ParameterizedTest
    @CsvSource({"Host, 10.1.2.3:8080", "Host, localhost", "X-Forwarded-Host, 10.1.2.3"})
    void takesAHostNeitherForProofNorForAGuess(String header, String host) {
        assertThat(includes("10.0.0.1", "10.1.2.3", Map.of(header, host, "User-Agent", "availexporter/1.0.0"))).isFalse();
        assertThat(includes("10.0.0.1", "10.1.2.3", Map.of(MACHINE, "10.1.2.3"))).isTrue();
    }

    @Test
    void distrustsAnAddressThatTheCallerMayHaveSet() {
        assertThat(includes("10.0.0.1", "10.9.9.9", Map.of("X-Forwarded-Host", "10.9.9.9", MACHINE, "10.9.9.9"))).isFalse();
    }

    @Test
    void shutsOutOnlyTheCallerThatGuesses() {
        var right = Map.of(MACHINE, "10.1.2.3");
        assertThat(includes("10.0.0.1", "10.1.2.3", Map.of(MACHINE, "10.1.2.2"))).isFalse();
        assertThat(includes("10.0.0.1", "10.1.2.3", right)).isFalse();
        assertThat(includes("10.0.0.1", "10.1.2.3", Map.of(MACHINE, BOOT_ID))).isTrue();
        assertThat(includes("10.0.0.2", "10.1.2.3", right)).isTrue();
        clock.addAndGet(Duration.ofSeconds(61).toNanos());
        assertThat(includes("10.0.0.1", "10.1.2.3", right)).isTrue();
    }
}
