package io.github.availexporter.starter;

import jakarta.servlet.AsyncEvent;
import jakarta.servlet.AsyncListener;
import jakarta.servlet.Filter;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletOutputStream;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletRequestWrapper;
import jakarta.servlet.ServletResponse;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import jakarta.servlet.http.HttpServletResponseWrapper;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.Objects;
import org.springframework.aop.framework.AopInfrastructureBean;
import org.springframework.core.Ordered;

/** Counts a servlet service's requests, and adds Server-Timing to its health responses. */
final class ServletFilter implements Filter, Ordered, AopInfrastructureBean {
    private final Requests requests;
    private final ServerTiming timing;
    private final Guard guard;

    ServletFilter(Starter starter) {
        requests = starter.requests;
        timing = starter.timing;
        guard = starter.guard;
    }

    @Override
    public void doFilter(ServletRequest request, ServletResponse response, FilterChain chain) throws IOException, ServletException {
        var kind = guard.get(() -> kindOf((HttpServletRequest) request), Requests.Kind.WORK);
        if (kind.isCounted()) {
            count(kind, request, response, chain);
            return;
        }
        var timed = kind.isHealth() ? guard.get(() -> timed(kind, request, response), null) : null;
        chain.doFilter(request, timed == null ? response : timed);
        if (timed != null && !request.isAsyncStarted()) {
            timed.addTiming();
        }
    }

    private Requests.Kind kindOf(HttpServletRequest request) {
        return requests.kindOf(Objects.requireNonNullElse(request.getPathInfo(), request.getServletPath()), request::getLocalPort);
    }

    /** Returns null if the caller gets no header. An earlier filter's wrapper may hide that it came through a proxy. */
    private TimedResponse timed(Requests.Kind kind, ServletRequest request, ServletResponse response) {
        if (request instanceof ServletRequestWrapper wrapper) {
            return timed(kind, wrapper.getRequest(), response);
        }
        var http = (HttpServletRequest) request;
        return timing.isFor(new DirectCallers.Call(http.getRemoteAddr(), http.getLocalAddr(), http::getHeader))
                ? new TimedResponse((HttpServletResponse) response, timing.begin(kind)) : null;
    }

    private void count(Requests.Kind kind, ServletRequest request, ServletResponse response, FilterChain chain)
            throws IOException, ServletException {
        long began = requests.began(kind);
        boolean threw = true;
        try {
            chain.doFilter(request, response);
            threw = false;
        } finally {
            if (!request.isAsyncStarted() || !guard.get(() -> listenForEnd(request, new AsyncEnd(kind, began, response)), false)) {
                requests.ended(kind, began, threw ? HttpServletResponse.SC_INTERNAL_SERVER_ERROR : statusOf(response));
            }
        }
    }

    private int statusOf(ServletResponse response) {
        return guard.get(() -> ((HttpServletResponse) response).getStatus(), HttpServletResponse.SC_OK);
    }

    private boolean listenForEnd(ServletRequest request, AsyncListener asyncEnd) {
        try {
            request.getAsyncContext().addListener(asyncEnd);
            return true;
        } catch (IllegalStateException endedMeanwhile) {
            return false;
        }
    }

    @Override
    public int getOrder() {
        return HIGHEST_PRECEDENCE;
    }

    private final class AsyncEnd implements AsyncListener {
        private final Requests.Kind kind;
        private final long began;
        private final ServletResponse response;

        AsyncEnd(Requests.Kind kind, long began, ServletResponse response) {
            this.kind = kind;
            this.began = began;
            this.response = response;
        }

        @Override
        public void onComplete(AsyncEvent event) {
            requests.ended(kind, began, statusOf(response));
        }

        @Override
        public void onStartAsync(AsyncEvent event) {
            guard.run(() -> event.getAsyncContext().addListener(this));
        }

        @Override
        public void onTimeout(AsyncEvent event) {}

        @Override
        public void onError(AsyncEvent event) {}
    }

    /** Adds the header at the last moment: after the checks have run, and before the body is written. */
    private final class TimedResponse extends HttpServletResponseWrapper {
        private final ServerTiming.Header header;
        private boolean added;

        TimedResponse(HttpServletResponse response, ServerTiming.Header header) {
            super(response);
            this.header = header;
        }

        void addTiming() {
            if (!added && !isCommitted()) {
                added = true;
                guard.run(() -> header.write(getStatus(), this::addHeader));
            }
        }

        @Override
        public ServletOutputStream getOutputStream() throws IOException {
            addTiming();
            return super.getOutputStream();
        }

        @Override
        public PrintWriter getWriter() throws IOException {
            addTiming();
            return super.getWriter();
        }

        @Override
        public void flushBuffer() throws IOException {
            addTiming();
            super.flushBuffer();
        }
    }
}
