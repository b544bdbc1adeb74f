package dev.baton.frontend.engines;

import dev.baton.frontend.cluster.ServedModel;
import dev.baton.frontend.cluster.Worker;
import dev.baton.frontend.placement.PromptPlan;
import dev.baton.frontend.routing.Assignment;
import dev.baton.frontend.routing.Attempt;
import dev.baton.frontend.routing.EmbeddingAttempt;
import dev.baton.frontend.routing.Engine;
import dev.baton.frontend.routing.GenerationRequest;
import dev.baton.frontend.routing.Lack;
import dev.baton.frontend.routing.RequestContext;
import dev.baton.frontend.routing.Tokenizer;
import dev.baton.protocol.Sampling;
import dev.baton.protocol.TokenizeRequest;
import java.util.List;
import java.util.Optional;
import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.context.annotation.Primary;
import org.springframework.stereotype.Component;
import reactor.core.publisher.Mono;

/** Gives each call to Baton's own engine or to the outside ones, by the model. */
@Component
@Primary
public final class Dispatch implements Engine, Tokenizer {
    public static final String OWN = "own";
    public static final String OUTSIDE = "outside";

    private final Engine own;
    private final Engine outside;
    private final Tokenizer ownTokenizer;
    private final Tokenizer outsideTokenizer;

    Dispatch(
            @Qualifier(OWN) Engine own,
            @Qualifier(OUTSIDE) Engine outside,
            @Qualifier(OWN) Tokenizer ownTokenizer,
            @Qualifier(OUTSIDE) Tokenizer outsideTokenizer) {
        this.own = own;
        this.outside = outside;
        this.ownTokenizer = ownTokenizer;
        this.outsideTokenizer = outsideTokenizer;
    }

    @Override
    public Optional<Lack> lack(GenerationRequest request) {
        return (request.model().isOwn() ? own : outside).lack(request);
    }

    @Override
    public Optional<String> lostOnResuming(Worker worker, Sampling sampling) {
        return of(worker).lostOnResuming(worker, sampling);
    }

    @Override
    public Attempt start(Assignment assignment, PromptPlan plan, Attempt.Listener listener) {
        return of(assignment.generator().worker()).start(assignment, plan, listener);
    }

    @Override
    public EmbeddingAttempt embed(
            RequestContext context, Worker worker, List<int[]> inputs, EmbeddingAttempt.Listener listener) {
        return of(worker).embed(context, worker, inputs, listener);
    }

    @Override
    public Mono<int[]> tokenize(ServedModel model, TokenizeRequest request, String requestId) {
        return of(model).tokenize(model, request, requestId);
    }

    @Override
    public Mono<String> detokenize(ServedModel model, int[] tokens, String requestId) {
        return of(model).detokenize(model, tokens, requestId);
    }

    private Engine of(Worker worker) {
        return worker.isOwn() ? own : outside;
    }

    private Tokenizer of(ServedModel model) {
        return model.isOwn() ? ownTokenizer : outsideTokenizer;
    }
}
