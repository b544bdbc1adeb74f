package dev.baton.frontend.engines.outside;

import java.time.Duration;
import java.util.function.LongSupplier;

/**
 * How long a ticket can be trusted. vLLM answers an expired one with garbage under status 200, and tells neither when it
 * was issued nor when it was used. So it is taken as issued at the last moment at which its reply was surely not here, and
 * as used at the first token. This reads the clock, since the frontend itself may have been paused.
 */
final class Lease {
    /** Of the lifetime, for starting a decode leg. */
    private static final double FRESH = 0.5;

    /** Of the lifetime, for its first token. The rest is for the leg's closing to reach the worker. */
    private static final double SAFE = 0.8;

    private final long lifetimeNanos;
    private final LongSupplier nanoClock;
    private long lastTickNanos;
    private long issuedNanos;

    Lease(Duration lifetime, LongSupplier nanoClock) {
        this.lifetimeNanos = lifetime.toNanos();
        this.nanoClock = nanoClock;
        this.lastTickNanos = nanoClock.getAsLong();
        this.issuedNanos = lastTickNanos;
    }

    /** A tick with no ticket yet. The first tick after a pause may overtake the reply, so the one before it counts. */
    void markNotIssued() {
        issuedNanos = lastTickNanos;
        lastTickNanos = nanoClock.getAsLong();
    }

    boolean isFresh() {
        return nanoClock.getAsLong() - issuedNanos < FRESH * (double) lifetimeNanos;
    }

    boolean isSafe() {
        return nanoClock.getAsLong() - issuedNanos < SAFE * (double) lifetimeNanos;
    }
}
