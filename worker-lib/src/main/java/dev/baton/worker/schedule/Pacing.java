package dev.baton.worker.schedule;

import java.time.Duration;

/**
 * How a batch that is longer than a gap is hidden from its streams' readers. Each stream keeps back the last tokens of its
 * previous draft, and sends one at the end of every gap but the last, which the batch's own tokens end.
 */
record Pacing(int gaps, Duration gap) {
    static final Pacing NONE = new Pacing(1, Duration.ZERO);

    /** No more, since a request that arrives meanwhile waits for the whole batch. */
    static final int MOST_GAPS = 6;
}
