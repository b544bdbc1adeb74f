package dev.baton.frontend.engines.outside;

import dev.baton.frontend.cluster.Cluster;
import dev.baton.frontend.cluster.ClusterSettings;
import dev.baton.frontend.cluster.Worker;
import dev.baton.frontend.engines.Dispatch;
import dev.baton.frontend.placement.Placement;
import dev.baton.frontend.placement.PromptPlan;
import dev.baton.frontend.placement.RemotePrefill;
import dev.baton.frontend.routing.Assignment;
import dev.baton.frontend.routing.Attempt;
import dev.baton.frontend.routing.EmbeddingAttempt;
import dev.baton.frontend.routing.Engine;
import dev.baton.frontend.routing.GenerationRequest;
import dev.baton.frontend.routing.Lack;
import dev.baton.frontend.routing.RequestContext;
import dev.baton.protocol.Sampling;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.stereotype.Component;

/** Runs attempts on the workers of vLLM, SGLang and TensorRT-LLM. */
@Component
@Qualifier(Dispatch.OUTSIDE)
final class OutsideEngine implements Engine {
    private final Cluster cluster;
    private final Placement placement;
    private final Duration silenceTimeout;

    OutsideEngine(Cluster cluster, Placement placement, ClusterSettings settings) {
        this.cluster = cluster;
        this.placement = placement;
        this.silenceTimeout = settings.routing().silenceTimeout();
    }

    /** Any of the model's decode workers may get the request. */
    @Override
    public Optional<Lack> lack(GenerationRequest request) {
        return cluster.ready().stream()
                .filter(worker -> worker.decodes(request.model()))
                .map(Peer::of)
                .flatMap(peer -> lack(request, peer).stream())
                .findFirst();
    }

    /** To the next worker, the output so far is part of the prompt. */
    @Override
    public Optional<String> lostOnResuming(Worker worker, Sampling sampling) {
        if (sampling.grammar() != null) {
            return Optional.of("a grammar, a schema or a required tool call");
        }
        boolean penalised = sampling.presencePenalty() != 0
                || sampling.frequencyPenalty() != 0
                || (sampling.repetitionPenalty() != 1
                        && !Peer.of(worker).adapter().penalisesPrompt());
        return penalised ? Optional.of("a penalty") : Optional.empty();
    }

    @Override
    public Attempt start(Assignment assignment, PromptPlan plan, Attempt.Listener listener) {
        return new OutsideAttempt(placement, silenceTimeout, assignment, plan, listener);
    }

    @Override
    public EmbeddingAttempt embed(
            RequestContext context, Worker worker, List<int[]> inputs, EmbeddingAttempt.Listener listener) {
        throw new IllegalStateException("No outside model's card says that it embeds");
    }

    private static Optional<Lack> lack(GenerationRequest request, Peer peer) {
        if (peer.needsSender() && request.remotePrefill() == RemotePrefill.NEVER) {
            return Optional.of(
                    new Lack("baton.remote_prefill", "cannot be never: this model's decode workers read no prompts"));
        }
        // The engines would write free text after the grammar's end, or ignore the option.
        if (request.sampling().ignoreEos() && request.sampling().grammar() != null) {
            return Optional.of(Lack.underGrammar("ignore_eos"));
        }
        return peer.adapter().lack(request, peer.identity());
    }
}
