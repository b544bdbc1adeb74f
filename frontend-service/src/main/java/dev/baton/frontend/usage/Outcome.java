package dev.baton.frontend.usage;

import dev.baton.frontend.access.RequestIds;
import dev.baton.frontend.access.Tenant;
import dev.baton.frontend.error.ApiException;
import dev.baton.frontend.error.Failures;
import dev.baton.frontend.output.Usage;
import dev.baton.frontend.routing.Report;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;
import org.springframework.http.HttpStatusCode;
import org.springframework.http.server.reactive.ServerHttpResponse;
import org.springframework.web.server.ServerWebExchange;

/**
 * How one request ended. It holds no text of a prompt or an answer, and no key.
 *
 * @param status the reply's, or 499 if the client left before there was one
 * @param error the code of a refusal or a failure, or {@code cancelled}. In a stream it comes with status 200
 * @param usage null unless a worker took the request; likewise {@code report}
 */
record Outcome(
        String id,
        String method,
        String path,
        @Nullable String tenant,
        @Nullable String model,
        int status,
        @Nullable String error,
        @Nullable Usage usage,
        @Nullable Report report,
        Duration total) {

    /** nginx's, which log readers know. */
    private static final int CLIENT_LEFT = 499;

    private static final int MAX_CHARACTERS = 128;

    static Outcome of(ServerWebExchange exchange, boolean cancelled, Duration total) {
        ServerHttpResponse response = exchange.getResponse();
        ApiException failure = Failures.of(exchange);
        HttpStatusCode sent = response.getStatusCode();
        int status = sent == null ? HttpStatus.OK.value() : sent.value();
        if (!response.isCommitted() && (failure != null || cancelled)) {
            status = failure == null ? CLIENT_LEFT : failure.status();
        }
        Work work = exchange.getAttribute(Work.class.getName());
        Work done = work != null && work.admitted() ? work : null;
        return new Outcome(
                RequestIds.of(exchange),
                cut(exchange.getRequest().getMethod().name()),
                cut(exchange.getRequest().getPath().value()),
                Tenant.of(exchange).map(Tenant::name).orElse(null),
                work == null ? null : work.model(),
                status,
                failure != null ? failure.code() : cancelled || (work != null && !work.finished()) ? "cancelled" : null,
                done == null ? null : done.usage(),
                done == null ? null : done.report(),
                total);
    }

    /** Those that it has, under the names of the log. */
    Map<String, Object> fields() {
        var fields = new LinkedHashMap<String, Object>();
        BiConsumer<String, @Nullable Object> put = (name, value) -> fields.compute(name, (key, old) -> value);
        put.accept("id", id);
        put.accept("tenant", tenant);
        put.accept("method", method);
        put.accept("path", path);
        put.accept("model", model);
        put.accept("status", status);
        put.accept("error", error);
        if (usage != null) {
            put.accept("prompt_tokens", usage.promptTokens());
            put.accept("cached_tokens", usage.cachedTokens());
            put.accept("completion_tokens", usage.completionTokens());
        }
        if (report != null) {
            put.accept("prefill_worker", report.prefillWorker());
            put.accept("decode_worker", report.decodeWorker());
            put.accept("transport", report.transport());
            put.accept("attempts", report.attempts());
            put.accept("queue_ms", report.queue().toMillis());
            put.accept("prefill_ms", report.prefill().toMillis());
            put.accept(
                    "first_token_ms",
                    report.firstToken().isZero() ? null : report.firstToken().toMillis());
        }
        put.accept("total_ms", total.toMillis());
        return fields;
    }

    private static String cut(String text) {
        return text.substring(0, Math.min(text.length(), MAX_CHARACTERS));
    }
}
