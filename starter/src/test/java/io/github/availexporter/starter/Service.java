package io.github.availexporter.starter;

import static org.awaitility.Awaitility.await;

import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.AppenderBase;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.function.Consumer;
import org.slf4j.LoggerFactory;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.json.JsonParserFactory;
import org.springframework.boot.web.embedded.netty.NettyReactiveWebServerFactory;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.support.GenericApplicationContext;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;

/** A real service on loopback, with the starter found as a user's would find it. */
final class Service implements AutoCloseable {
    private static final HttpClient CLIENT = HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    /** What the starter logged. */
    final List<String> log = new CopyOnWriteArrayList<>();
    /** The log takes no line until this is complete. */
    volatile CompletableFuture<Void> logOpen = CompletableFuture.completedFuture(null);
    final Work work = new Work();
    ConfigurableApplicationContext context;

    @EnableAutoConfiguration
    static class Application {}

    @RestController
    static class Work {
        final CountDownLatch entered = new CountDownLatch(1);
        final CompletableFuture<String> result = new CompletableFuture<>();

        @GetMapping("/quick")
        String quick() {
            return "done";
        }

        @GetMapping(path = "/strict", params = "key")
        String strict() {
            return "done";
        }

        @GetMapping("/throws")
        String fail() {
            throw new IllegalStateException("on purpose");
        }

        @GetMapping("/slow")
        CompletableFuture<String> slow() {
            entered.countDown();
            return result;
        }
    }

    Service start(WebApplicationType stack, Consumer<GenericApplicationContext> beans, String... properties) {
        ((Logger) LoggerFactory.getLogger(Reporter.LOGGER)).setLevel(null); // An earlier service has set it.
        context = new SpringApplicationBuilder(Application.class).web(stack).registerShutdownHook(false)
                .properties("server.address=127.0.0.1", "server.port=0", "spring.main.banner-mode=off", "logging.level.root=warn")
                // Reactor Netty 1.2 can lose a request that follows another at once on the same connection, also without the starter.
                .properties("server.netty.max-keep-alive-requests=1")
                .properties(properties)
                .initializers((GenericApplicationContext fresh) -> {
                    captureLog();
                    fresh.registerBean(Work.class, () -> work);
                    if (stack == WebApplicationType.REACTIVE) {
                        fresh.registerBean(NettyReactiveWebServerFactory.class, () -> new NettyReactiveWebServerFactory());
                    }
                    beans.accept(fresh);
                }).run();
        return this;
    }

    private void captureLog() {
        var appender = new AppenderBase<ILoggingEvent>() {
            @Override
            protected void append(ILoggingEvent record) {
                logOpen.join();
                log.add(record.getFormattedMessage());
            }
        };
        appender.start();
        var logger = (Logger) LoggerFactory.getLogger(Reporter.LOGGER);
        logger.detachAndStopAllAppenders();
        logger.addAppender(appender);
    }

    List<Map<String, Object>> events(String type) {
        return log.stream().filter(line -> line.startsWith("{")).map(JsonParserFactory.getJsonParser()::parseMap)
                .filter(event -> type.equals(event.get("type"))).toList();
    }

    /** The values that one field had, in order. */
    List<Object> values(String type, String field) {
        return events(type).stream().map(event -> event.get(field)).filter(Objects::nonNull).toList();
    }

    void awaitHolder(String name) {
        until(() -> values("shutdown_progress", "held_by").contains(name));
    }

    int port(String name) {
        return context.getEnvironment().getRequiredProperty("local." + name + ".port", Integer.class);
    }

    CompletableFuture<HttpResponse<String>> request(String portName, String path, String... header) {
        var request = HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port(portName) + path)).timeout(Duration.ofMinutes(1))
                .header(DirectCallers.MACHINE, DirectCallers.readBootId());
        if (header.length > 0) {
            request.setHeader(header[0], header[1]);
        }
        return CLIENT.sendAsync(request.build(), HttpResponse.BodyHandlers.ofString());
    }

    HttpResponse<String> get(String path) {
        return request("server", path).join();
    }

    CompletableFuture<Void> stop() {
        return CompletableFuture.runAsync(context::close, task -> new Thread(task).start());
    }

    static void until(Callable<Boolean> condition) {
        await().atMost(Duration.ofMinutes(1)).pollInterval(Duration.ofMillis(20)).until(condition);
    }

    @Override
    public void close() {
        work.result.complete("done");
        logOpen.complete(null);
        if (context != null) {
            context.close();
        }
    }
}
