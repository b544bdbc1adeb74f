package dev.baton.frontend.error;

import org.springframework.http.MediaType;
import org.springframework.http.server.reactive.ServerHttpResponse;
import reactor.core.publisher.Mono;
import tools.jackson.databind.json.JsonMapper;

/** Sends JSON whatever {@code Accept} says: clients send {@code text/event-stream} there for replies of every kind. */
public final class JsonResponse {
    private JsonResponse() {}

    public static Mono<Void> send(ServerHttpResponse response, Object value) {
        return sendEncoded(response, JsonMapper.shared().writeValueAsBytes(value));
    }

    public static Mono<Void> sendEncoded(ServerHttpResponse response, byte[] json) {
        response.getHeaders().setContentType(MediaType.APPLICATION_JSON);
        response.getHeaders().setContentLength(json.length);
        return response.writeWith(Mono.just(response.bufferFactory().wrap(json)));
    }
}
