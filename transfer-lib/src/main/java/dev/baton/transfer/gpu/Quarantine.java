package dev.baton.transfer.gpu;

import dev.baton.transfer.TransferException;
import dev.baton.transfer.TransferException.Kind;
import dev.baton.transfer.gpu.binding.GpuRuntime.Extent;
import dev.baton.transfer.lifetime.Threads;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Allocations that this process is done with and a peer still has open. Freeing one is undefined behaviour, and the
 * peer's queued copies could land in whatever takes its place. Thread-safe.
 */
final class Quarantine {
    /** Once this much is held back, nothing more is allocated. */
    static final long MAX_BYTES = 4L << 30;

    private static final Logger LOG = LoggerFactory.getLogger(Quarantine.class);
    private static final Duration CHECK_INTERVAL = Duration.ofMillis(100);

    /** It has several locks if it was exported again meanwhile. */
    private record Held(long bytes, List<HandleLock> locks, CompletableFuture<Void> released) {}

    private final Map<Long, Held> byBase = new HashMap<>();
    private boolean watching;

    /** Takes over the lock of an allocation that peers are no longer meant to use. */
    synchronized void withdraw(Extent extent, HandleLock lock) {
        if (lock.tryWithdraw()) {
            return;
        }
        byBase.computeIfAbsent(
                        extent.base(), base -> new Held(extent.size(), new ArrayList<>(), new CompletableFuture<>()))
                .locks()
                .add(lock);
        LOG.warn(
                "A peer still has {} bytes of closed GPU memory open, so they are kept until it lets go or ends;"
                        + " {} bytes are kept in all",
                extent.size(),
                bytes());
        if (!watching) {
            watching = true;
            Threads.create("gpu-quarantine", this::watch).start();
        }
    }

    /** Completes when no peer has a withdrawn handle of this allocation open, which is normally at once. */
    synchronized CompletableFuture<Void> released(long base) {
        Held held = byBase.get(base);
        return held == null ? CompletableFuture.completedFuture(null) : held.released();
    }

    /** For memory that its caller frees, and so must hear about. */
    void awaitRelease(long base, Duration timeout) {
        boolean inTime = released(base)
                .thenApply(done -> true)
                .completeOnTimeout(false, timeout.toMillis(), TimeUnit.MILLISECONDS)
                .join();
        if (!inTime) {
            throw new TransferException(
                    Kind.PEER_LOST,
                    "A silent peer still has the region's GPU memory open",
                    "Neither free nor reuse that memory until the peer's process has ended.");
        }
    }

    synchronized void requireRoom() {
        if (bytes() >= MAX_BYTES) {
            throw new TransferException(
                    Kind.EXHAUSTED,
                    "Silent peers keep " + bytes() + " bytes of closed GPU memory open",
                    "Resume or end their processes.");
        }
    }

    private long bytes() {
        return byBase.values().stream().mapToLong(Held::bytes).sum();
    }

    private void watch() {
        do {
            LockSupport.parkNanos(CHECK_INTERVAL.toNanos());
            for (Held held : takeReleased()) {
                LOG.info("No peer has {} bytes of closed GPU memory open any more", held.bytes());
                held.released().complete(null);
            }
        } while (keepWatching());
    }

    private synchronized List<Held> takeReleased() {
        byBase.values().forEach(held -> held.locks().removeIf(HandleLock::tryWithdraw));
        List<Held> released =
                byBase.values().stream().filter(held -> held.locks().isEmpty()).toList();
        byBase.values().removeIf(held -> held.locks().isEmpty());
        return released;
    }

    private synchronized boolean keepWatching() {
        watching = !byBase.isEmpty();
        return watching;
    }
}
