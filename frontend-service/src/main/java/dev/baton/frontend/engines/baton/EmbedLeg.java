package dev.baton.frontend.engines.baton;

import dev.baton.frontend.cluster.Worker;
import dev.baton.frontend.cluster.WorkerFault;
import dev.baton.frontend.engines.Faults;
import dev.baton.frontend.engines.WorkerStream;
import dev.baton.frontend.routing.EmbeddingAttempt;
import dev.baton.protocol.EmbedEvent;
import java.util.BitSet;
import java.util.List;

/** An embed stream, whose events it checks and puts in routing's words. */
final class EmbedLeg implements EmbeddingAttempt {
    private final Listener listener;
    private final BitSet awaited = new BitSet();
    private final WorkerStream<EmbedEvent> stream;

    /** Calls the worker at once. */
    EmbedLeg(WorkerCalls calls, Worker worker, List<int[]> inputs, Listener listener) {
        this.listener = listener;
        awaited.set(0, inputs.size());
        stream = calls.embed(worker, inputs, new WorkerStream.Reader<>(this::onEvent, this::onFault, () -> true));
    }

    @Override
    public void tick() {
        stream.tick();
    }

    @Override
    public void close() {
        stream.close();
    }

    private void onEvent(EmbedEvent event) {
        if (event instanceof EmbedEvent.Vector vector && vector.input() >= 0 && awaited.get(vector.input())) {
            awaited.clear(vector.input());
            listener.vector(vector.input(), vector.values());
        } else if (event instanceof EmbedEvent.Admitted) {
            listener.admitted();
        } else if (event instanceof EmbedEvent.Failed failed) {
            onFault(WorkerFault.refused(failed.error()));
        } else if (!(event instanceof EmbedEvent.Heartbeat)) {
            onFault(WorkerFault.broken("a vector came for no input that lacks one"));
        }
    }

    private void onFault(WorkerFault fault) {
        listener.failed(Faults.failure(fault, stream.heard()));
    }
}
