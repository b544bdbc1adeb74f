package dev.baton.frontend.engines.baton;

import dev.baton.frontend.cluster.ClusterSettings;
import dev.baton.frontend.cluster.Worker;
import dev.baton.frontend.cluster.WorkerClient;
import dev.baton.frontend.engines.Dispatch;
import dev.baton.frontend.placement.Placement;
import dev.baton.frontend.placement.PromptPlan;
import dev.baton.frontend.routing.Assignment;
import dev.baton.frontend.routing.Attempt;
import dev.baton.frontend.routing.EmbeddingAttempt;
import dev.baton.frontend.routing.Engine;
import dev.baton.frontend.routing.RequestContext;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;
import java.util.List;
import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.stereotype.Component;

/** Runs attempts on Baton's own workers. */
@Component
@Qualifier(Dispatch.OWN)
final class BatonEngine implements Engine {
    private final WorkerClient client;
    private final Placement placement;
    private final Fetcher fetcher;
    private final Duration silenceTimeout;
    private final Duration progressTimeout;

    BatonEngine(
            WorkerClient client,
            Placement placement,
            ClusterSettings cluster,
            HandoverSettings handover,
            MeterRegistry meters) {
        this.fetcher = new Fetcher(placement, meters);
        this.client = client;
        this.placement = placement;
        this.silenceTimeout = cluster.routing().silenceTimeout();
        this.progressTimeout = handover.progressTimeout();
    }

    @Override
    public Attempt start(Assignment assignment, PromptPlan plan, Attempt.Listener listener) {
        WorkerCalls calls = calls(assignment.context());
        var attempt = new GenerateLeg(
                calls,
                assignment,
                listener,
                events -> new Handover(calls, placement, fetcher, assignment, plan, events));
        return plan instanceof PromptPlan.Local ? attempt.startAfter(fetcher) : attempt.start();
    }

    @Override
    public EmbeddingAttempt embed(
            RequestContext context, Worker worker, List<int[]> inputs, EmbeddingAttempt.Listener listener) {
        return new EmbedLeg(calls(context), worker, inputs, listener);
    }

    private WorkerCalls calls(RequestContext context) {
        return new WorkerCalls(client, context, silenceTimeout, progressTimeout);
    }
}
