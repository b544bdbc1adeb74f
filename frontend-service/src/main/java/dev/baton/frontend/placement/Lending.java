package dev.baton.frontend.placement;

import dev.baton.frontend.cluster.Worker;
import dev.baton.protocol.Role;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.function.LongSupplier;
import java.util.function.Supplier;

/**
 * When a worker does the other role's work, because it would otherwise stand idle. While both phases have work, no rule
 * here applies, and the split is strict. Thread-safe.
 */
final class Lending {
    /** So few streams share a batch at little cost, and a chat or two should not have to move for each long prompt. */
    private static final int STREAMS_BEFORE_LENDING = 3;
    /** A prefill worker that has just sent a prompt is likely to get another. */
    private static final Duration QUIET_TIME = Duration.ofSeconds(5);
    /** The first few measurements of equal workers differ by up to this factor. */
    private static final double SPEED_NOISE = 2;
    /** A prefill worker that is slower by this factor is other hardware, and would only hold a stream back. */
    private static final double TOO_SLOW_FOR_STREAMS = 4;
    /** A firewall may well let only the prefill workers reach a decode worker. */
    private static final Duration PAUSE_AFTER_FAILED_SEND = Duration.ofMinutes(5);

    private final boolean enabled;
    private final Supplier<List<Worker>> ready;
    private final Candidates candidates;
    private final CacheEstimates caches;
    private final LongSupplier nanoClock;
    private final Map<Worker, Long> failedSendNanos = Collections.synchronizedMap(new WeakHashMap<>());

    Lending(
            boolean enabled,
            Supplier<List<Worker>> ready,
            Candidates candidates,
            CacheEstimates caches,
            LongSupplier nanoClock) {
        this.nanoClock = nanoClock;
        this.enabled = enabled;
        this.ready = ready;
        this.candidates = candidates;
        this.caches = caches;
    }

    boolean allowed(Demand demand) {
        return enabled && demand.model().isOwn() && demand.mode() == RemotePrefill.AUTO;
    }

    /** The prefill workers that should take this stream from the best decode worker. Its prompt must be short there. */
    List<Worker> streamHosts(Worker decoder, Demand demand, Set<Worker> excluded) {
        if (!allowed(demand) || demand.isBrief() || decoder.streams() < STREAMS_BEFORE_LENDING) {
            return List.of();
        }
        return candidates.standIns(decoder, Role.PREFILL, demand, excluded).stream()
                .filter(host -> canHost(host, decoder)
                        && host.streams() < decoder.streams()
                        && caches.costOn(host, demand.prompt()) <= host.status().shortPromptTokens())
                .toList();
    }

    /**
     * The prefill workers that should score this prompt, and give its brief answer, in place of the best decode worker:
     * because that one has streams, or because they would be done sooner.
     */
    List<Worker> scorers(Worker decoder, Demand demand, Set<Worker> excluded) {
        if (!allowed(demand) || !demand.isBrief()) {
            return List.of();
        }
        return candidates.standIns(decoder, Role.PREFILL, demand, excluded).stream()
                .filter(host -> host.streams() < decoder.streams()
                        || (host.streams() == decoder.streams()
                                && host.pendingPromptTokens() < decoder.pendingPromptTokens()
                                && hasOwnCores(host, decoder)
                                && slowness(host, decoder) < SPEED_NOISE))
                .toList();
    }

    /**
     * Whether a prompt of less than a block stays with its stream. Sent away, the second prompt of a burst of streams
     * would keep the prefill worker from taking the fourth stream. And a neighbour would only compute it on the
     * cores that the streams would otherwise have.
     */
    boolean keepsFragment(Worker generator, Worker prefiller, Demand demand) {
        String pool = generator.status().corePool();
        boolean neighbours = !pool.isEmpty() && pool.equals(prefiller.status().corePool());
        return allowed(demand) && (neighbours || canHost(prefiller, generator));
    }

    /** Whether a decode worker is idle, and would have the prompt sooner than the queue of the best prefill worker. */
    boolean readsPrompt(Worker decoder, int uncachedTokens, Worker prefiller, Demand demand) {
        if (!allowed(demand)
                || decoder.streams() > 0
                || prefiller.pendingPromptTokens() == 0
                || !hasOwnCores(decoder, prefiller)) {
            return false;
        }
        double slowness = slowness(decoder, prefiller);
        boolean noise = slowness < SPEED_NOISE && slowness > 1 / SPEED_NOISE;
        double here = (decoder.pendingPromptTokens() + uncachedTokens) * (noise ? 1 : slowness);
        return here < prefiller.pendingPromptTokens() + caches.uncachedOn(prefiller, demand.prompt());
    }

    /** The idle decode workers that should send the prompt to the receiver, in place of the best prefill worker. */
    List<Worker> senders(Worker receiver, Worker prefiller, Demand demand) {
        if (!allowed(demand) || prefiller.pendingPromptTokens() == 0) {
            return List.of();
        }
        return candidates.senders(receiver, Role.DECODE, demand).stream()
                .filter(sender -> canSendNow(sender, demand)
                        && hasOwnCores(sender, receiver)
                        && readsPrompt(sender, caches.uncachedOn(sender, demand.prompt()), prefiller, demand))
                .toList();
    }

    void markCannotSend(Worker sender) {
        failedSendNanos.put(sender, nanoClock.getAsLong());
    }

    private boolean canSendNow(Worker decoder, Demand demand) {
        Long failed = failedSendNanos.get(decoder);
        return decoder.status().load().waiting() == 0
                && Candidates.hasRoom(decoder, demand)
                && (failed == null || nanoClock.getAsLong() - failed > PAUSE_AFTER_FAILED_SEND.toNanos());
    }

    private boolean canHost(Worker prefiller, Worker decoder) {
        return !prefiller.sentPromptsWithin(QUIET_TIME)
                && hasOwnCores(prefiller, decoder)
                && slowness(prefiller, decoder) < TOO_SLOW_FOR_STREAMS;
    }

    /** An idle worker's cores are not idle if it lends them, to the worker that it would relieve or to a busy one. */
    private boolean hasOwnCores(Worker idle, Worker relieved) {
        String pool = idle.status().corePool();
        return pool.isEmpty()
                || ready.get().stream()
                        .filter(other ->
                                !other.equals(idle) && other.status().corePool().equals(pool))
                        .noneMatch(neighbour -> neighbour.equals(relieved) || neighbour.requests() > 0);
    }

    /** How many times longer the first takes for a prompt token. It is 1 until both have been measured. */
    private static double slowness(Worker worker, Worker other) {
        double speed = worker.status().load().prefillTokensPerSecond();
        double otherSpeed = other.status().load().prefillTokensPerSecond();
        return speed > 0 && otherSpeed > 0 ? otherSpeed / speed : 1;
    }
}
