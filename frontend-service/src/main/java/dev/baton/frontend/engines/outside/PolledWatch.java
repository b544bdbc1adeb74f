package dev.baton.frontend.engines.outside;

import dev.baton.frontend.cluster.Worker;
import dev.baton.frontend.cluster.WorkerFault;
import dev.baton.frontend.engines.WorkerStream;
import dev.baton.frontend.routing.Countdown;
import dev.baton.protocol.WorkerStatus;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Watches a stream from a worker that sends no heartbeats. Silence may be a queue or a long prompt, so it is a fault only
 * while the polls fail too. A worker that has closed its port to drain keeps the streams that it still feeds.
 */
final class PolledWatch implements WorkerStream.Watch {
    /** For a request that a working engine has lost. */
    private static final Duration LONGEST_SILENCE = Duration.ofMinutes(10);

    private final Worker worker;
    private final Countdown silence;
    private final Countdown longest = new Countdown(LONGEST_SILENCE);

    PolledWatch(Worker worker, Duration silenceTimeout) {
        this.worker = worker;
        this.silence = new Countdown(silenceTimeout);
    }

    @Override
    public void reset() {
        silence.reset();
        longest.reset();
        worker.markHeard();
        Peer.of(worker).events().increment();
    }

    @Override
    public @Nullable WorkerFault tick(boolean heard) {
        boolean down = !worker.answers() || worker.status().state() == WorkerStatus.State.STUCK;
        if (silence.tick() && down) {
            return WorkerFault.silent();
        }
        return longest.tick() ? WorkerFault.busy() : null;
    }
}
