package dev.baton.frontend.error;

import dev.baton.frontend.cluster.ClusterException;
import dev.baton.protocol.WorkerApi;
import java.util.Locale;
import java.util.concurrent.RejectedExecutionException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatus;
import org.springframework.web.ErrorResponse;
import org.springframework.web.server.ServerWebExchange;

/** What a client is told about each kind of failure. */
public final class Failures {
    private static final Logger log = LoggerFactory.getLogger(Failures.class);
    private static final String ATTRIBUTE = Failures.class.getName();

    private Failures() {}

    /** A request fails once: later calls give the first one's answer. */
    public static ApiException explain(Throwable failure, ServerWebExchange exchange) {
        return (ApiException) exchange.getAttributes().computeIfAbsent(ATTRIBUTE, key -> word(failure, exchange));
    }

    /** What the client of this request has been told, if it failed. */
    public static @Nullable ApiException of(ServerWebExchange exchange) {
        return exchange.getAttribute(ATTRIBUTE);
    }

    /** Only a fault of the frontend itself is logged here: a refusal is the client's news, a worker's is routing's. */
    private static ApiException word(Throwable failure, ServerWebExchange exchange) {
        if (failure instanceof ApiException refusal) {
            return refusal;
        }
        if (failure instanceof ClusterException refusal) {
            return blame(refusal, null);
        }
        if (failure instanceof ErrorResponse refusal && refusal.getStatusCode().is4xxClientError()) {
            return explainRoute(refusal, exchange);
        }
        if (failure instanceof RejectedExecutionException) {
            return ApiException.busy("overloaded", "Too many requests are waiting to be parsed.");
        }
        String id = exchange.getResponse().getHeaders().getFirst(WorkerApi.REQUEST_ID_HEADER);
        log.error("Request {} failed in the frontend", id, failure);
        return new ApiException(500, "internal_error", null, "The frontend failed. Its log has the cause.");
    }

    /** The cluster's refusal, blamed on a field when it is the client's fault. */
    public static ApiException blame(ClusterException failure, @Nullable String param) {
        boolean clientsFault = failure.status() == 400 || failure.status() == 404;
        var refusal =
                new ApiException(failure.status(), failure.code(), clientsFault ? param : null, failure.getMessage());
        return failure.retryAfter()
                .map(wait -> refusal.withHeader(HttpHeaders.RETRY_AFTER, Long.toString(wait.toSeconds())))
                .orElse(refusal);
    }

    private static ApiException explainRoute(ErrorResponse failure, ServerWebExchange exchange) {
        HttpStatus status = HttpStatus.valueOf(failure.getStatusCode().value());
        String route = ApiException.quote(exchange.getRequest().getMethod() + " "
                + exchange.getRequest().getPath().value());
        String message = switch (status) {
            case NOT_FOUND -> "There is no route " + route + ". The routes are listed in /openapi.json.";
            case METHOD_NOT_ALLOWED ->
                "There is no route " + route + ". Use " + failure.getHeaders().getFirst(HttpHeaders.ALLOW) + ".";
            default -> status.getReasonPhrase() + " for " + route + ".";
        };
        var refusal = new ApiException(status.value(), status.name().toLowerCase(Locale.ROOT), null, message);
        refusal.headers().addAll(failure.getHeaders());
        return refusal;
    }
}
