package io.github.availexporter.starter;

import static org.assertj.core.api.Assertions.assertThat;
import static org.springframework.boot.WebApplicationType.REACTIVE;
import static org.springframework.boot.WebApplicationType.SERVLET;

import jakarta.servlet.Filter;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.net.Socket;
import java.net.http.HttpResponse;
import java.nio.charset.StandardCharsets;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.actuate.health.CompositeHealthContributor;
import org.springframework.boot.actuate.health.Health;
import org.springframework.boot.actuate.health.HealthContributorRegistry;
import org.springframework.boot.actuate.health.HealthIndicator;
import org.springframework.boot.actuate.health.ReactiveHealthIndicator;
import org.springframework.boot.availability.AvailabilityChangeEvent;
import org.springframework.boot.availability.ReadinessState;
import reactor.core.publisher.Mono;

@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class ServerTimingTest {
    private static final String HEALTH = "/actuator/health";

    @AutoClose
    private final Service service = new Service();

    static class Database implements HealthIndicator {
        final AtomicInteger runs = new AtomicInteger();
        volatile CompletableFuture<Health> answer = CompletableFuture.completedFuture(Health.up().build());

        @Override
        public Health health() {
            runs.incrementAndGet();
            return answer.join();
        }
    }

    private static String timing(HttpResponse<?> response) {
        return String.join(", ", response.headers().allValues("Server-Timing"));
    }

    @ParameterizedTest
    @EnumSource(names = {"SERVLET", "REACTIVE"})
    void countsTheRequestsThatHaveEnded(WebApplicationType stack) {
        service.start(stack, beans -> {});
        service.work.result.completeExceptionally(new IllegalStateException("on purpose"));
        for (String path : new String[] {"/quick", "/strict", "/throws", "/slow", "/no-such-path", HEALTH}) {
            service.get(path);
        }
        Service.until(() -> timing(service.get(HEALTH))
                .matches("availexporter-starter;requests=4;failed=2;client_errors=1;micros=\\d+;in_flight=0, .*"));
    }

    @ParameterizedTest
    @EnumSource(names = {"SERVLET", "REACTIVE"})
    void countsARequestThatHangs(WebApplicationType stack) {
        service.start(stack, beans -> {}).request("server", "/slow");
        Service.until(() -> timing(service.get(HEALTH))
                .startsWith("availexporter-starter;requests=0;failed=0;client_errors=0;micros=0;in_flight=1, "));
    }

    @ParameterizedTest
    @EnumSource(names = {"SERVLET", "REACTIVE"})
    void timesHiddenIndicatorsAndChangesNothingElse(WebApplicationType stack) {
        var db = new Database();
        HealthIndicator down = () -> Health.down().withDetail("error", "hunter2").build();
        service.start(stack, beans -> {
            beans.registerBean("db", Database.class, () -> db);
            beans.registerBean("shards", CompositeHealthContributor.class,
                    () -> CompositeHealthContributor.fromMap(Map.of("eu, \"west\"", down, "app:hunter2@mq?key=hunter2", down)));
            beans.registerBean("cache", ReactiveHealthIndicator.class, () -> () -> Mono.just(Health.status("WARM").build()));
        }, "management.endpoint.health.probes.enabled=true");

        var root = service.get(HEALTH);
        assertThat(root.statusCode()).isEqualTo(503);
        assertThat(root.body()).isEqualTo("{\"status\":\"DOWN\",\"groups\":[\"liveness\",\"readiness\"]}");
        assertThat(timing(root)).startsWith("availexporter-starter, ").containsPattern("db;status=UP;dur=\\d+\\.\\d{3}")
                .contains("shards%2Feu%2C%20%22west%22;status=DOWN;dur=", "shards%2Fmq;status=DOWN", "cache;status=WARM;dur=")
                .doesNotContain("hunter2");
        assertThat(timing(service.get(HEALTH + "/liveness"))).matches("availexporter-starter, livenessState;status=UP;dur=[\\d.]+");
        assertThat(timing(service.get("/quick"))).isEmpty();
        assertThat(db.runs).hasValue(1);
        assertThat(service.context.getBean(HealthContributorRegistry.class).getContributor("db")).isSameAs(db);

        db.answer = new CompletableFuture<>();
        var hanging = service.request("server", HEALTH);
        Service.until(() -> timing(service.get(HEALTH + "/no-such-path")).contains("db;status=pending;dur="));
        assertThat(timing(service.get(HEALTH + "/liveness"))).contains("db;status=pending;dur=");
        db.answer.complete(Health.up().build());
        assertThat(timing(hanging.join())).containsPattern("db;status=UP;dur=\\d{3,}\\.");
        assertThat(timing(service.get(HEALTH + "/liveness"))).doesNotContain("db");

        db.answer = CompletableFuture.failedFuture(new IllegalStateException("on purpose"));
        assertThat(service.get(HEALTH).statusCode()).isEqualTo(500);
        assertThat(service.log).allMatch(line -> line.startsWith("{"));
    }

    @Test
    void namesAReactiveCheckAfterItsCallerGaveUp() throws Exception {
        var cancelled = new CompletableFuture<Void>();
        service.start(REACTIVE, beans -> beans.registerBean("db", ReactiveHealthIndicator.class,
                () -> () -> Mono.<Health>never().doOnCancel(() -> cancelled.complete(null))));
        try (var socket = new Socket("127.0.0.1", service.port("server"))) {
            socket.getOutputStream().write(("GET " + HEALTH + " HTTP/1.1\r\nHost: x\r\n\r\n").getBytes(StandardCharsets.UTF_8));
            Service.until(() -> timing(service.get(HEALTH + "/no-such-path")).contains("pending"));
        }
        cancelled.join();
        assertThat(timing(service.get(HEALTH + "/no-such-path"))).contains("db;status=pending");
    }

    @Test
    void followsTheServicesOwnPathsCacheAndLogin() {
        var db = new Database();
        service.start(SERVLET, beans -> {
            beans.registerBean("db", Database.class, () -> db);
            beans.registerBean(Filter.class, () -> (request, response, chain) -> {
                if (((HttpServletRequest) request).getQueryString() == null) {
                    chain.doFilter(request, response);
                } else {
                    ((HttpServletResponse) response).setStatus(401);
                }
            });
        }, "server.servlet.context-path=/shop", "spring.mvc.servlet.path=/api", "management.endpoints.web.basePath=/",
                "management.endpoints.web.path-mapping.health=status", "management.endpoint.health.cache.time-to-live=1h",
                "management.endpoint.health.group.myGroup.include=ping",
                "management.endpoint.health.group.myGroup.additional-path=server:/ok");
        var registry = service.context.getBean(HealthContributorRegistry.class);
        for (int i = 0; i < 500; i++) {
            registry.registerContributor("tenant-with-a-long-name-" + i, i == 499 ? (HealthIndicator) () -> Health.down().build() : db);
        }

        var fresh = service.get("/shop/api/status");
        assertThat(fresh.statusCode()).isEqualTo(503);
        assertThat(timing(fresh)).contains("tenant-with-a-long-name-499;status=DOWN;dur=").hasSizeLessThanOrEqualTo(2048);
        assertThat(timing(service.get("/shop/api/status"))).contains("db;status=UP").doesNotContain("dur=");
        assertThat(timing(service.get("/shop/api/ok"))).contains("ping;status=UP;dur=");
        assertThat(timing(service.get("/shop/api/status?anonymous"))).isEmpty();
    }

    @Test
    void showsARefusalThatTheDocumentHides() {
        AvailabilityChangeEvent.publish(service.start(SERVLET, beans -> {}).context, ReadinessState.REFUSING_TRAFFIC);
        var response = service.get(HEALTH);
        assertThat(response.statusCode()).isEqualTo(200);
        assertThat(timing(response)).startsWith("availexporter-starter;status=refusing, ");
    }

    @ParameterizedTest
    @EnumSource(names = {"SERVLET", "REACTIVE"})
    void keepsTheNamesFromThePublic(WebApplicationType stack) {
        service.start(stack, beans -> {}, "management.server.port=0", "management.server.address=127.0.0.1",
                "server.forward-headers-strategy=framework");
        assertThat(timing(service.request("management", HEALTH).join())).contains("ping");
        assertThat(timing(service.request("management", HEALTH, "X-Forwarded-For", "10.0.0.1").join())).isEmpty();
        assertThat(timing(service.request("management", HEALTH, DirectCallers.MACHINE, "127.0.0.1").join())).isEmpty();
    }

    @Test
    void canBeTurnedOff() {
        var response = service.start(SERVLET, beans -> {}, "availexporter.server-timing=false").get(HEALTH);
        assertThat(response.statusCode()).isEqualTo(200);
        assertThat(timing(response)).isEmpty();
    }
}
