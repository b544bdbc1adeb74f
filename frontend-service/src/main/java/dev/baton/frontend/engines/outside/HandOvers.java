package dev.baton.frontend.engines.outside;

import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** How one worker's hand-overs have gone, by which to tell which end of a failed one is at fault. Thread-safe. */
public final class HandOvers {
    private volatile @Nullable Long lastGoodNanos;
    private @Nullable Long failingSinceNanos;
    private @Nullable String trouble;

    synchronized void succeeded() {
        lastGoodNanos = System.nanoTime();
        failingSinceNanos = null;
        trouble = null;
    }

    synchronized void failed(String why) {
        failingSinceNanos = Objects.requireNonNullElse(failingSinceNanos, System.nanoTime());
        trouble = "its last hand-over failed: " + why;
    }

    /** Whether all of this worker's have failed since before one of the other's succeeded. */
    synchronized boolean failsAlone(HandOvers other) {
        Long good = other.lastGoodNanos;
        return failingSinceNanos != null && good != null && good - failingSinceNanos > 0;
    }

    synchronized @Nullable String trouble() {
        return trouble;
    }
}
