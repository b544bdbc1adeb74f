package dev.baton.frontend.placement;

import dev.baton.frontend.cluster.Worker;
import dev.baton.protocol.BlockLayout;
import dev.baton.protocol.WorkerStatus;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Whether a worker should fetch a prompt's start from a peer, by the measured speeds. Thread-safe. */
final class Fetches {
    /** Two calls, before the first block moves. */
    private static final double START_SECONDS = 0.02;

    /** While a speed is unknown, a fetch is taken to cost this much of computing, so that it is tried and measured. */
    private static final double UNMEASURED_PRICE = 0.5;

    /** A second copy also takes memory, so a request leaves the worker that has its prefix only for a clear gain. */
    private static final double LEAST_PRICE = 0.125;

    private static final Duration PAUSE_AFTER_FAILURE = Duration.ofSeconds(30);

    /** Only a transfer can show that a slow link has recovered. */
    private static final Duration PROBE_INTERVAL = Duration.ofMinutes(5);

    /** @param cost the time that it takes, as tokens that could be computed meanwhile */
    record Priced(Fetch fetch, int cost) {}

    private record LastFetch(long nanos, boolean failed) {}

    private final Supplier<List<Worker>> ready;
    private final LongSupplier nanoClock;
    /** By target, and then by holder. */
    private final Map<Worker, Map<Worker, LastFetch>> last = new WeakHashMap<>();

    Fetches(Supplier<List<Worker>> ready, LongSupplier nanoClock) {
        this.ready = ready;
        this.nanoClock = nanoClock;
    }

    /** The fetch that saves the most, or null if computing is as quick. */
    @Nullable
    Priced best(Worker target, HashedPrompt prompt) {
        if (!target.isOwn()) {
            return null;
        }
        int own = prompt.heldOn(target);
        // No more than its memory holds, or the last blocks would evict the first before those are on disk.
        long inMemory = tokensIn(target, target.status().cache().memoryCapacity());
        int limit = (int) Math.min(mostTokens(target), target.layout().boundary(own) + inMemory);
        Priced best = null;
        int bestSaving = 0;
        for (Worker holder : ready.get()) {
            if (!holder.trusted()
                    || !holder.status().fingerprint().equals(target.status().fingerprint())) {
                continue;
            }
            int upTo = Math.min(prompt.heldOn(holder), limit);
            int gain = upTo - own;
            int cost = gain < target.layout().blockTokens()
                    ? gain
                    : (int) Math.min(gain, gain * price(holder, target, own, upTo));
            if (gain - cost > bestSaving) {
                bestSaving = gain - cost;
                best = new Priced(new Fetch(holder, upTo), cost);
            }
        }
        return best;
    }

    synchronized void ended(Worker holder, Worker target, boolean failed) {
        lastInto(target).put(holder, new LastFetch(nanoClock.getAsLong(), failed));
    }

    /** The time of the fetch, over that of computing the same. */
    private synchronized double price(Worker holder, Worker target, int own, int upTo) {
        long now = nanoClock.getAsLong();
        LastFetch before = lastInto(target).computeIfAbsent(holder, unused -> new LastFetch(now, false));
        if (before.failed() && now - before.nanos() < PAUSE_AFTER_FAILURE.toNanos()) {
            return 1;
        }
        WorkerStatus status = target.status();
        double ownSpeed = status.load().prefillTokensPerSecond();
        double speed = ownSpeed > 0 ? ownSpeed : holder.status().load().prefillTokensPerSecond();
        double link = holder.status().load().linkBytesPerSecond().getOrDefault(status.incarnation(), 0.0);
        if (speed <= 0 || link <= 0) {
            return UNMEASURED_PRICE;
        }
        int sent = upTo - target.layout().boundary(own);
        double computing = (upTo - own) / speed;
        double price = (START_SECONDS + (double) bytes(target, sent) / link) / computing;
        boolean probe = price >= 1 && computing > START_SECONDS && now - before.nanos() > PROBE_INTERVAL.toNanos();
        return probe ? UNMEASURED_PRICE : Math.max(LEAST_PRICE, price);
    }

    private Map<Worker, LastFetch> lastInto(Worker target) {
        return last.computeIfAbsent(target, unused -> new WeakHashMap<>());
    }

    private static long bytes(Worker worker, int tokens) {
        return tokens * worker.status().kvBytesPerToken() + worker.layout().stateBytesOf(tokens);
    }

    /** How long a sequence's start its cache can hold, in full blocks. */
    static int mostTokens(Worker worker) {
        WorkerStatus.Cache cache = worker.status().cache();
        return tokensIn(worker, Math.max(cache.memoryCapacity(), cache.diskCapacity()));
    }

    private static int tokensIn(Worker worker, long bytes) {
        BlockLayout layout = worker.layout();
        long blockBytes = layout.spanTokens() * worker.status().kvBytesPerToken() + layout.stateBytes();
        return (int) Math.min(
                Integer.MAX_VALUE, Math.min(Integer.MAX_VALUE, bytes / Math.max(1, blockBytes)) * layout.spanTokens());
    }
}
