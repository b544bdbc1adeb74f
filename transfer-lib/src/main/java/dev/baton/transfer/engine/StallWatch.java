package dev.baton.transfer.engine;

import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;

/** Notices a link that finishes nothing although its peer is alive. A large operation is allowed more time. */
final class StallWatch {
    /** For one operation, which may share the wire with the one on another TCP lane. */
    static final long SLOWEST_BYTES_PER_SECOND = 1 << 20;

    private final long timeoutNanos;
    private final LongSupplier clock;
    private int inFlight;
    private long largestBytes;
    private long lastProgress;

    StallWatch(Duration timeout, LongSupplier clock) {
        this.timeoutNanos = timeout.toNanos();
        this.clock = clock;
    }

    synchronized void started(long bytes) {
        if (inFlight++ == 0) {
            lastProgress = clock.getAsLong();
            largestBytes = 0;
        }
        largestBytes = Math.max(largestBytes, bytes);
    }

    synchronized void finished() {
        inFlight--;
        lastProgress = clock.getAsLong();
    }

    synchronized boolean stalled() {
        long allowance = TimeUnit.SECONDS.toNanos(largestBytes / SLOWEST_BYTES_PER_SECOND);
        return inFlight > 0 && clock.getAsLong() - lastProgress - timeoutNanos > allowance;
    }
}
