package dev.baton.frontend.routing;

import dev.baton.frontend.cluster.Worker;
import dev.baton.frontend.placement.PromptPlan;
import dev.baton.protocol.Sampling;
import java.util.List;
import java.util.Optional;

/** A kind of worker, with its wire protocol. Each has a package under {@code engines}. */
public interface Engine {
    /** An option of the request that the model's workers cannot honour, if there is one. */
    default Optional<Lack> lack(GenerationRequest request) {
        return Optional.empty();
    }

    /** What of this sampling would start afresh on another worker, and so make a resumed answer wrong. */
    default Optional<String> lostOnResuming(Worker worker, Sampling sampling) {
        return Optional.empty();
    }

    /** The plan's claims are the attempt's to release. That of the assignment stays with the caller. */
    Attempt start(Assignment assignment, PromptPlan plan, Attempt.Listener listener);

    /** Calls a worker of an embedding model at once. */
    EmbeddingAttempt embed(
            RequestContext context, Worker worker, List<int[]> inputs, EmbeddingAttempt.Listener listener);
}
