package dev.baton.frontend.engines.outside;

import dev.baton.frontend.cluster.ClusterException;
import dev.baton.frontend.cluster.ServedModel;
import dev.baton.frontend.engines.AnyWorker;
import dev.baton.frontend.engines.Dispatch;
import dev.baton.frontend.engines.files.GuardedText;
import dev.baton.frontend.engines.files.TokenizerMismatch;
import dev.baton.frontend.routing.Tokenizer;
import dev.baton.protocol.TokenizeRequest;
import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.stereotype.Component;
import reactor.core.publisher.Mono;

/** A worker turns text into ids, so they are the ones that its own API would make. The model's files turn them back. */
@Component
@Qualifier(Dispatch.OUTSIDE)
final class OutsideTokenizer implements Tokenizer {
    private final OutsideModels models;
    private final AnyWorker workers;

    OutsideTokenizer(OutsideModels models, AnyWorker workers) {
        this.models = models;
        this.workers = workers;
    }

    @Override
    public Mono<int[]> tokenize(ServedModel model, TokenizeRequest request, String requestId) {
        GuardedText text = GuardedText.of(models.of(model).files().vocabulary(), request);
        return workers.ask(model, worker -> ask(Peer.of(worker), text.text()))
                .map(text::finish)
                .onErrorMap(TokenizerMismatch.class, e -> ClusterException.invalid(String.valueOf(e.getMessage())));
    }

    @Override
    public Mono<String> detokenize(ServedModel model, int[] tokens, String requestId) {
        return Mono.just(models.of(model).files().vocabulary().text(tokens));
    }

    private static Mono<int[]> ask(Peer peer, String text) {
        return text.isEmpty() ? Mono.just(new int[0]) : peer.adapter().tokenize(peer.server(), peer.identity(), text);
    }
}
