package dev.baton.worker.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.baton.protocol.WorkerApi;
import dev.baton.protocol.WorkerError;
import java.security.MessageDigest;
import java.util.Set;
import org.springframework.http.HttpHeaders;
import org.springframework.http.MediaType;
import org.springframework.http.server.reactive.ServerHttpResponse;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.server.WebFilter;
import org.springframework.web.server.WebFilterChain;
import reactor.core.publisher.Mono;
import tools.jackson.databind.json.JsonMapper;

/** Turns away callers without the cluster token, and calls meant for an earlier process at this address. */
public final class ClusterGuard implements WebFilter {
    private static final Set<String> OPEN_PATHS = Set.of(
            "/health",
            "/actuator/health",
            "/actuator/health/liveness",
            "/actuator/health/readiness",
            "/actuator/prometheus");

    private final String token;
    private final String incarnation;

    /** An empty token lets every caller in. */
    public ClusterGuard(String token, String incarnation) {
        this.token = token;
        this.incarnation = incarnation;
    }

    @Override
    public Mono<Void> filter(ServerWebExchange exchange, WebFilterChain chain) {
        HttpHeaders headers = exchange.getRequest().getHeaders();
        if (!OPEN_PATHS.contains(exchange.getRequest().getPath().value()) && !hasToken(headers)) {
            return refuse(
                    exchange,
                    WorkerError.Code.UNAUTHORIZED,
                    "BATON_CLUSTER_TOKEN is missing or differs from this worker's");
        }
        String meant = headers.getFirst(WorkerApi.INCARNATION_HEADER);
        if (meant != null && !meant.equals(incarnation)) {
            return refuse(exchange, WorkerError.Code.RESTARTED, "The worker at this address has restarted");
        }
        return chain.filter(exchange);
    }

    private boolean hasToken(HttpHeaders headers) {
        String given = headers.getFirst(HttpHeaders.AUTHORIZATION);
        return token.isEmpty()
                || (given != null && MessageDigest.isEqual(given.getBytes(UTF_8), ("Bearer " + token).getBytes(UTF_8)));
    }

    private static Mono<Void> refuse(ServerWebExchange exchange, WorkerError.Code code, String message) {
        ServerHttpResponse response = exchange.getResponse();
        response.setRawStatusCode(code.httpStatus());
        response.getHeaders().setContentType(MediaType.APPLICATION_JSON);
        byte[] body = JsonMapper.shared().writeValueAsBytes(new WorkerError(code, message));
        return response.writeWith(Mono.just(response.bufferFactory().wrap(body)));
    }
}
