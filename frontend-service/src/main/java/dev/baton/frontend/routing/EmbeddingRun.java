package dev.baton.frontend.routing;

import dev.baton.protocol.EmbedRequest;
import java.util.ArrayList;
import java.util.List;
import reactor.core.publisher.FluxSink;

/**
 * An embedding request while it is open. It cuts the inputs into parts and starts the next as one ends, so a quick worker
 * gets more of them, and a long list takes its turns here rather than in the workers' queues.
 */
final class EmbeddingRun extends OpenRequest<Embedding> implements EmbeddingPart.Listener {
    /** A part ends with the input that takes it to this many tokens. */
    private static final int PART_TOKENS = 2048;
    /** So that a worker has the next part when one ends. */
    private static final int PARTS_PER_WORKER = 2;

    private final EmbeddingRequest request;
    private final List<EmbeddingPart> running = new ArrayList<>();

    private int startedInputs;

    EmbeddingRun(Services services, EmbeddingRequest request, FluxSink<Embedding> sink) {
        super(services, request.caller(), sink);
        this.request = request;
    }

    @Override
    void start() {
        List<int[]> inputs = request.inputs();
        int atOnce = PARTS_PER_WORKER * Math.max(1, services.placement().embedders(request.model()));
        while (isOpen() && startedInputs < inputs.size() && running.size() < atOnce) {
            int from = startedInputs;
            int end = Math.min(inputs.size(), from + EmbedRequest.MAX_INPUTS);
            for (int tokens = 0; startedInputs < end && tokens < PART_TOKENS; startedInputs++) {
                tokens += inputs.get(startedInputs).length;
            }
            var part = new EmbeddingPart(services, context, request, from, startedInputs, this);
            running.add(part);
            part.seek();
        }
        if (running.isEmpty()) {
            complete();
        }
    }

    @Override
    void tick() {
        List.copyOf(running).forEach(EmbeddingPart::tick);
    }

    @Override
    RoutingMetrics.Outcome stop(RoutingMetrics.Outcome outcome) {
        running.forEach(EmbeddingPart::end);
        running.clear();
        return outcome;
    }

    @Override
    public void admitted() {
        commit();
    }

    @Override
    public void vector(int input, float[] values) {
        services.metrics().embedded(request.inputs().get(input).length);
        deliver(new Embedding(input, values));
    }

    @Override
    public void finished(EmbeddingPart part) {
        running.remove(part);
        start();
    }
}
