package dev.baton.frontend.engines.outside;

import java.time.Duration;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import reactor.core.publisher.Mono;

/**
 * Notices an engine that hangs behind a web server that still answers. A worker that has work and shows no progress is
 * asked for one token, since it may only be waiting for a prefill worker. Thread-safe.
 */
final class StallWatch {
    private static final int TRIALS_PER_TIMEOUT = 4;

    private final Duration timeout;
    private final LongSupplier nanoClock;
    private double progress;
    private long progressNanos;
    private boolean trying;
    private boolean stalled;

    StallWatch(Duration timeout, LongSupplier nanoClock) {
        this.timeout = timeout;
        this.nanoClock = nanoClock;
        this.progressNanos = nanoClock.getAsLong();
    }

    /** Takes in a poll. A stalled worker gets no requests, so it stays stalled until it progresses or passes a trial. */
    synchronized boolean isStalled(double latestProgress, boolean hasWork, Supplier<Mono<?>> trial) {
        if (latestProgress != progress || !(hasWork || stalled)) {
            progress = latestProgress;
            markProgress();
        }
        long idle = nanoClock.getAsLong() - progressNanos;
        stalled = idle > timeout.toNanos();
        if (idle > timeout.toNanos() / TRIALS_PER_TIMEOUT && !trying) {
            trying = true;
            trial.get().timeout(timeout).subscribe(null, error -> endTrial(false), () -> endTrial(true));
        }
        return stalled;
    }

    private synchronized void endTrial(boolean passed) {
        trying = false;
        if (passed) {
            markProgress();
        }
    }

    private void markProgress() {
        progressNanos = nanoClock.getAsLong();
        stalled = false;
    }
}
