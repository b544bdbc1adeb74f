package dev.baton.frontend.engines.baton;

import dev.baton.frontend.cluster.ServedModel;
import dev.baton.frontend.cluster.WorkerClient;
import dev.baton.frontend.engines.AnyWorker;
import dev.baton.frontend.engines.Dispatch;
import dev.baton.frontend.routing.Tokenizer;
import dev.baton.protocol.Detokenized;
import dev.baton.protocol.TokenIds;
import dev.baton.protocol.TokenizeRequest;
import dev.baton.protocol.WorkerApi;
import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.stereotype.Component;
import reactor.core.publisher.Mono;

/** The tokenizer of Baton's own workers. */
@Component
@Qualifier(Dispatch.OWN)
final class WorkerTokenizer implements Tokenizer {
    private final AnyWorker workers;
    private final WorkerClient client;

    WorkerTokenizer(AnyWorker workers, WorkerClient client) {
        this.workers = workers;
        this.client = client;
    }

    @Override
    public Mono<int[]> tokenize(ServedModel model, TokenizeRequest request, String requestId) {
        return workers.ask(model, worker -> client.call(worker, WorkerApi.TOKENIZE, request, TokenIds.class, requestId))
                .map(TokenIds::tokens);
    }

    @Override
    public Mono<String> detokenize(ServedModel model, int[] tokens, String requestId) {
        var request = new TokenIds(tokens);
        return workers.ask(
                        model,
                        worker -> client.call(worker, WorkerApi.DETOKENIZE, request, Detokenized.class, requestId))
                .map(Detokenized::text);
    }
}
