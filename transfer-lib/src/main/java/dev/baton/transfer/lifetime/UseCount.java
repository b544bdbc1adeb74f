package dev.baton.transfer.lifetime;

import java.util.concurrent.CompletableFuture;

/** Counts the users of something, so that it is freed only after the last of them. */
public final class UseCount {
    private final CompletableFuture<Void> drained = new CompletableFuture<>();
    private int users;
    private boolean draining;

    /** False once {@link #drain} has been called. */
    public synchronized boolean tryAcquire() {
        if (!draining) {
            users++;
        }
        return !draining;
    }

    public void release() {
        boolean last;
        synchronized (this) {
            last = --users == 0 && draining;
        }
        if (last) {
            drained.complete(null);
        }
    }

    /** Admits no more users. The future completes on the thread of the last one to leave. */
    public CompletableFuture<Void> drain() {
        boolean unused;
        synchronized (this) {
            draining = true;
            unused = users == 0;
        }
        if (unused) {
            drained.complete(null);
        }
        return drained;
    }
}
