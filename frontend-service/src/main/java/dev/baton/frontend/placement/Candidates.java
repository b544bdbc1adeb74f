package dev.baton.frontend.placement;

import dev.baton.frontend.cluster.ServedModel;
import dev.baton.frontend.cluster.Worker;
import dev.baton.protocol.Role;
import dev.baton.protocol.WorkerStatus;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Filters the ready workers for a job, and ranks them, best first. Costs are in tokens to compute. Thread-safe. */
final class Candidates {
    /** What sharing a decode worker with one more request is worth in cached tokens. */
    private static final int DECODE_REQUEST_COST = 256;
    /** A decode worker with no prefill partner computes prompts itself, and stalls its streams. */
    private static final int UNPAIRED_FACTOR = 4;
    /** Above any saving from a cache: a worker with no free KV makes the request wait for another to end. */
    private static final int NO_ROOM_COST = 1 << 24;

    /** After these, the fault is more likely with the prompt or the receiver. */
    private static final int MAX_FAILED_SENDERS = 3;

    private final Supplier<List<Worker>> ready;
    private final CacheEstimates caches;
    private final PlacementSettings.Policy policy;

    /** Load changes under a sort, so the keys are read once. */
    private record Ranked(Worker worker, long cost, long lastClaimNanos) {}

    Candidates(Supplier<List<Worker>> ready, CacheEstimates caches, PlacementSettings.Policy policy) {
        this.ready = ready;
        this.caches = caches;
        this.policy = policy;
    }

    boolean mindsCaches() {
        return policy == PlacementSettings.Policy.CACHE_AWARE;
    }

    /** The decode workers that have context for at least one more token. */
    List<Worker> decoders(Demand demand, Set<Worker> excluded) {
        return rank(
                usable(excluded)
                        .filter(worker -> worker.decodes(demand.model())
                                && canGenerate(worker, demand)
                                && canGetPrompt(worker, demand)),
                worker -> decodeCost(worker, demand));
    }

    /** The workers of this role that could send the prompt to the receiver. */
    List<Worker> senders(Worker receiver, Role role, Demand demand) {
        if (demand.failedSenders().size() >= MAX_FAILED_SENDERS) {
            return List.of();
        }
        return rank(partners(receiver, role, demand, demand.failedSenders()), worker -> sendCost(worker, demand));
    }

    /** The workers of this role that could generate in place of {@code worker}, with no wait for KV. */
    List<Worker> standIns(Worker worker, Role role, Demand demand, Set<Worker> excluded) {
        return rank(
                partners(worker, role, demand, excluded)
                        .filter(other ->
                                other.serves(demand.model()) && canGenerate(other, demand) && hasRoom(other, demand)),
                other -> generateCost(other, demand, 1));
    }

    /** The workers of either role that can read an embedding model's input of this length. */
    List<Worker> embedders(ServedModel model, int tokens, Set<Worker> excluded) {
        return rank(usable(excluded).filter(worker -> canEmbed(worker, model, tokens)), Worker::pendingPromptTokens);
    }

    /** The first that its circuit breaker allows. */
    static Worker.@Nullable Claim claimFirst(List<Worker> ranked) {
        for (Worker worker : ranked) {
            Worker.Claim claim = worker.claim();
            if (claim != null) {
                return claim;
            }
        }
        return null;
    }

    static boolean canEmbed(Worker worker, ServedModel model, int tokens) {
        return worker.serves(model) && tokens <= worker.status().contextLimit();
    }

    static boolean canGenerate(Worker worker, Demand demand) {
        return demand.prompt().length() < worker.status().contextLimit();
    }

    static boolean hasRoom(Worker worker, Demand demand) {
        WorkerStatus.Load load = worker.status().load();
        return demand.prompt().length() <= load.kvTokensCapacity() - load.kvTokensInUse();
    }

    private boolean canGetPrompt(Worker worker, Demand demand) {
        return !worker.profile().needsSender()
                || partners(worker, Role.PREFILL, demand, Set.of()).findAny().isPresent();
    }

    private long decodeCost(Worker worker, Demand demand) {
        boolean unpaired = demand.mode() != RemotePrefill.NEVER
                && partners(worker, Role.PREFILL, demand, Set.of()).findAny().isEmpty();
        boolean full = worker.requests() > 0 && !hasRoom(worker, demand);
        return generateCost(worker, demand, unpaired ? UNPAIRED_FACTOR : 1) + (full ? NO_ROOM_COST : 0);
    }

    private long generateCost(Worker worker, Demand demand, int uncachedFactor) {
        // A cached block has no log probabilities.
        int uncached = demand.scores() ? 0 : caches.costOn(worker, demand.prompt());
        return (long) uncached * uncachedFactor
                + worker.pendingPromptTokens()
                + (long) worker.requests() * DECODE_REQUEST_COST;
    }

    /** A prefill worker with streams would have to give them back. */
    private long sendCost(Worker worker, Demand demand) {
        return (long) caches.costOn(worker, demand.prompt())
                + worker.pendingPromptTokens()
                + (long) worker.streams() * DECODE_REQUEST_COST;
    }

    /** The other workers whose blocks are right on this one, and whose context holds the prompt. */
    private Stream<Worker> partners(Worker worker, Role role, Demand demand, Set<Worker> excluded) {
        return usable(excluded).filter(other -> {
            WorkerStatus status = other.status();
            return status.role() == role
                    && !other.equals(worker)
                    && status.fingerprint().equals(worker.status().fingerprint())
                    && demand.prompt().length() <= status.contextLimit();
        });
    }

    private Stream<Worker> usable(Set<Worker> excluded) {
        return ready.get().stream().filter(worker -> worker.trusted() && !excluded.contains(worker));
    }

    /** Equal costs take turns, and round-robin is all costs equal. */
    private List<Worker> rank(Stream<Worker> workers, ToLongFunction<Worker> cost) {
        boolean costed = mindsCaches();
        return workers.map(worker -> new Ranked(worker, costed ? cost.applyAsLong(worker) : 0, worker.lastClaimNanos()))
                .sorted(Comparator.comparingLong(Ranked::cost).thenComparingLong(Ranked::lastClaimNanos))
                .map(Ranked::worker)
                .toList();
    }
}
