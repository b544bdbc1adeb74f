package dev.baton.frontend.api.openai;

import dev.baton.frontend.access.Tenant;
import dev.baton.frontend.api.Drain;
import dev.baton.frontend.api.Intake;
import dev.baton.frontend.prompt.Planner;
import dev.baton.frontend.request.EmbeddingsRequest;
import dev.baton.frontend.request.Field;
import dev.baton.frontend.routing.Caller;
import dev.baton.frontend.routing.Router;
import org.springframework.http.MediaType;
import org.springframework.http.server.reactive.ServerHttpResponse;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Mono;

/** Embeddings. The reply begins when every vector is there, so a failure is always a status. */
@RestController
final class EmbeddingsController {
    private final Intake intake;
    private final Planner planner;
    private final Router router;
    private final Drain drain;

    EmbeddingsController(Intake intake, Planner planner, Router router, Drain drain) {
        this.intake = intake;
        this.planner = planner;
        this.router = router;
        this.drain = drain;
    }

    @PostMapping("/v1/embeddings")
    Mono<Void> embed(ServerWebExchange exchange) {
        return intake.handle(exchange, body -> plan(body, Tenant.caller(exchange)), (reply, share) -> {
            reply.chargeTo(exchange);
            share.set(reply.heapBytes());
            return drain.bound(router.embed(reply.request()))
                    .doOnNext(reply::add)
                    .then(Mono.defer(() -> send(reply, exchange.getResponse())));
        });
    }

    private Mono<EmbeddingsReply> plan(Field body, Caller caller) {
        EmbeddingsRequest request = EmbeddingsRequest.read(body);
        Integer dimensions = request.dimensions();
        boolean base64 = request.base64();
        return planner.plan(request, caller).map(inputs -> new EmbeddingsReply(inputs, dimensions, base64));
    }

    private static Mono<Void> send(EmbeddingsReply reply, ServerHttpResponse response) {
        response.getHeaders().setContentType(MediaType.APPLICATION_JSON);
        return response.writeWith(reply.json().map(response.bufferFactory()::wrap));
    }
}
