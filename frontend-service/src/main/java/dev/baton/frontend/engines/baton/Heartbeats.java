package dev.baton.frontend.engines.baton;

import dev.baton.frontend.cluster.Worker;
import dev.baton.frontend.cluster.WorkerFault;
import dev.baton.frontend.engines.WorkerStream;
import dev.baton.frontend.routing.Countdown;
import dev.baton.protocol.WorkerStatus;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Watches a stream from one of Baton's own workers, which send something every second. */
final class Heartbeats implements WorkerStream.Watch {
    /** How many silence timeouts a worker that is evidently alive may take to begin a stream. */
    private static final int MAX_BUSY_WAITS = 6;

    private final Worker worker;
    private final Countdown silence;
    private long signsOfLife;
    private int busyWaits;

    Heartbeats(Worker worker, Duration silenceTimeout) {
        this.worker = worker;
        this.silence = new Countdown(silenceTimeout);
        this.signsOfLife = worker.signsOfLife();
    }

    @Override
    public void reset() {
        silence.reset();
    }

    @Override
    public @Nullable WorkerFault tick(boolean heard) {
        // Twice as fast once polls fail too, so that several frozen workers in a row do not each cost the whole wait.
        if (!silence.tick() && (worker.answers() || !silence.tick())) {
            return null;
        }
        boolean busy = !heard
                && worker.answers()
                && worker.signsOfLife() != signsOfLife
                && worker.status().state() != WorkerStatus.State.STUCK;
        if (!busy) {
            return WorkerFault.silent();
        }
        signsOfLife = worker.signsOfLife();
        silence.reset();
        return ++busyWaits >= MAX_BUSY_WAITS ? WorkerFault.busy() : null;
    }
}
