package dev.baton.frontend.api;

import dev.baton.frontend.access.Permit;
import dev.baton.frontend.access.RequestIds;
import dev.baton.frontend.access.Tenant;
import dev.baton.frontend.error.JsonResponse;
import dev.baton.frontend.output.Delta;
import dev.baton.frontend.output.MergedDeltas;
import dev.baton.frontend.prompt.Plan;
import dev.baton.frontend.prompt.Planner;
import dev.baton.frontend.prompt.RequestDefaults;
import dev.baton.frontend.request.CompletionRequest;
import dev.baton.frontend.request.Field;
import dev.baton.frontend.request.MemoryBudget;
import dev.baton.frontend.routing.Router;
import java.util.List;
import java.util.TreeMap;
import java.util.function.Function;
import org.springframework.stereotype.Component;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** All that lies between an API's reading of a body and its encoder. The body's {@code stream} alone chooses the form. */
@Component
public final class Responder {
    private final Intake intake;
    private final RequestDefaults defaults;
    private final Planner planner;
    private final Router router;
    private final Drain drain;
    private final ApiSettings settings;

    /**
     * What an API makes of a body.
     *
     * @param encoder must not hold on to the body, since it lives as long as the reply
     */
    public record Order(CompletionRequest request, Function<Completion, Encoder> encoder) {}

    private record Planned(Plan plan, Function<Completion, Encoder> encoder) {}

    Responder(
            Intake intake,
            RequestDefaults defaults,
            Planner planner,
            Router router,
            Drain drain,
            ApiSettings settings) {
        this.intake = intake;
        this.defaults = defaults;
        this.planner = planner;
        this.router = router;
        this.drain = drain;
        this.settings = settings;
    }

    /** Answers one request. {@code read} is called off the event loop. */
    public Mono<Void> respond(ServerWebExchange exchange, Function<Field, Order> read) {
        return intake.handle(
                exchange, body -> plan(read.apply(defaults.fill(body)), RequestIds.of(exchange)), (planned, share) -> {
                    var completion = new Completion(planned.plan(), Tenant.caller(exchange), router);
                    completion.chargeTo(exchange);
                    Encoder encoder = planned.encoder().apply(completion);
                    share.set(planned.plan().heapBytes() + encoder.heapBytes());
                    Flux<Completion.Piece> pieces =
                            drain.bound(completion.pieces()).doOnTerminate(Permit.of(exchange)::release);
                    if (!planned.plan().options().stream()) {
                        return whole(exchange, charged(pieces, share), encoder);
                    }
                    return new EventStream(exchange, encoder)
                            .send(
                                    encoder.keepsText() ? charged(pieces, share) : pieces,
                                    settings.keepAlive(),
                                    completion::admitted);
                });
    }

    private Mono<Planned> plan(Order order, String requestId) {
        Function<Completion, Encoder> encoder = order.encoder();
        return planner.plan(order.request(), requestId).map(plan -> new Planned(plan, encoder));
    }

    private static Flux<Completion.Piece> charged(Flux<Completion.Piece> pieces, MemoryBudget.Share share) {
        return pieces.doOnNext(piece -> share.add(MergedDeltas.heapBytes(piece.delta())));
    }

    private static Mono<Void> whole(ServerWebExchange exchange, Flux<Completion.Piece> pieces, Encoder encoder) {
        var choices = new TreeMap<Integer, MergedDeltas>();
        return pieces.doOnNext(piece -> choices.computeIfAbsent(piece.choice(), index -> new MergedDeltas())
                        .add(piece.delta()))
                .then(Mono.defer(() -> {
                    List<Delta> merged =
                            choices.values().stream().map(MergedDeltas::merged).toList();
                    choices.clear();
                    return JsonResponse.sendEncoded(exchange.getResponse(), encoder.whole(merged));
                }));
    }
}
