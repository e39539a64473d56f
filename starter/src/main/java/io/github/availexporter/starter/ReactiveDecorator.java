package io.github.availexporter.starter;

import java.net.InetSocketAddress;
import org.springframework.aop.framework.AopInfrastructureBean;
import org.springframework.http.server.reactive.HttpHandler;
import org.springframework.http.server.reactive.HttpHandlerDecoratorFactory;
import org.springframework.http.server.reactive.ServerHttpRequest;
import org.springframework.http.server.reactive.ServerHttpResponse;
import reactor.core.publisher.Mono;
import reactor.core.publisher.SignalType;

/**
 * Counts a reactive service's requests, and adds Server-Timing to its health responses. It is no WebFilter, because a service
 * may inject its only one by type.
 */
final class ReactiveDecorator implements HttpHandlerDecoratorFactory, AopInfrastructureBean {
    private final Requests requests;
    private final ServerTiming timing;
    private final Guard guard;

    ReactiveDecorator(Starter starter) {
        requests = starter.requests;
        timing = starter.timing;
        guard = starter.guard;
    }

    @Override
    public HttpHandler apply(HttpHandler service) {
        return (request, response) -> {
            var kind = guard.get(() -> kindOf(request), Requests.Kind.WORK);
            if (kind.isHealth()) {
                guard.run(() -> addTiming(kind, request, response));
            }
            Mono<Void> handled = service.handle(request, response);
            return kind.isCounted() ? Mono.defer(() -> counted(kind, handled, response)) : handled;
        };
    }

    private Mono<Void> counted(Requests.Kind kind, Mono<Void> handled, ServerHttpResponse response) {
        long began = requests.began(kind);
        return handled.doFinally(signal -> requests.ended(kind, began,
                signal == SignalType.ON_ERROR ? 500 : guard.get(() -> statusOf(response), 200)));
    }

    private static int statusOf(ServerHttpResponse response) {
        var status = response.getStatusCode();
        return status == null ? 200 : status.value();
    }

    private Requests.Kind kindOf(ServerHttpRequest request) {
        return requests.kindOf(request.getPath().pathWithinApplication().value(), () -> request.getLocalAddress().getPort());
    }

    private static String addressOf(InetSocketAddress socket) {
        return socket == null || socket.isUnresolved() ? null : socket.getAddress().getHostAddress();
    }

    private void addTiming(Requests.Kind kind, ServerHttpRequest request, ServerHttpResponse response) {
        var call = new DirectCallers.Call(addressOf(request.getRemoteAddress()), addressOf(request.getLocalAddress()),
                name -> request.getHeaders().getFirst(name));
        if (timing.isFor(call)) {
            var header = timing.begin(kind);
            response.beforeCommit(() -> Mono.fromRunnable(() -> guard.run(() -> {
                header.write(statusOf(response), (name, value) -> response.getHeaders().add(name, value));
            })));
        }
    }
}
