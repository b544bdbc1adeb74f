package dev.baton.frontend.api.openai;

import dev.baton.frontend.api.Responder;
import dev.baton.frontend.request.CompletionRequest;
import dev.baton.frontend.request.Field;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Mono;

/** Chat and text completions. */
@RestController
final class CompletionsController {
    private final Responder responder;

    CompletionsController(Responder responder) {
        this.responder = responder;
    }

    @PostMapping("/v1/chat/completions")
    Mono<Void> chat(ServerWebExchange exchange) {
        return responder.respond(exchange, body -> order(body, CompletionRequest.chat(body), Dialect.CHAT));
    }

    @PostMapping("/v1/completions")
    Mono<Void> text(ServerWebExchange exchange) {
        return responder.respond(exchange, body -> order(body, CompletionRequest.text(body), Dialect.TEXT));
    }

    private static Responder.Order order(Field body, CompletionRequest request, Dialect dialect) {
        boolean includeUsage = request.options().includeUsage();
        boolean liveReport = body.get("baton").get("live_report").flag(false);
        return new Responder.Order(
                request, completion -> new ChoicesEncoder(dialect, completion, includeUsage, liveReport));
    }
}
