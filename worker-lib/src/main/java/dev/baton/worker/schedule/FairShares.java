package dev.baton.worker.schedule;

import dev.baton.protocol.Owner;
import dev.baton.worker.kv.KvLedger;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Who is admitted first and who is preempted, so that nobody shuts out the others. The share of a tenant, or of one of its
 * requests, is the number of sequences that it holds. It changes nothing.
 */
final class FairShares {
    private final List<Sequence> newestFirst;
    private final Goal ownGoal;
    private final Map<Long, Integer> ofTenants = new HashMap<>();
    private final Map<Long, Integer> ofRequests = new HashMap<>();

    /** @param running in order of admission */
    FairShares(List<Sequence> running, Goal ownGoal) {
        this.ownGoal = ownGoal;
        newestFirst = new ArrayList<>(running);
        Collections.reverse(newestFirst);
        for (Sequence sequence : running) {
            ofTenants.merge(sequence.owner().tenant(), 1, Integer::sum);
            ofRequests.merge(sequence.owner().request(), 1, Integer::sum);
        }
    }

    /** The best claim to a sequence comes first: the higher priority, the smaller tenant, the smaller request. */
    Comparator<Owner> order() {
        return Comparator.comparingInt(Owner::priority)
                .reversed()
                .thenComparingInt(this::tenantShare)
                .thenComparingInt(this::requestShare);
    }

    /** Whether a sequence's tenant has under half as many of these as another, and a priority as high as any of them. */
    static Predicate<Sequence> smallBeside(List<? extends Sequence> others) {
        var held = new HashMap<Long, Integer>();
        others.forEach(other -> held.merge(other.owner().tenant(), 1, Integer::sum));
        int most = Collections.max(held.values());
        return sequence -> 2 * held.getOrDefault(sequence.owner().tenant(), 0) < most
                && others.stream()
                        .allMatch(other ->
                                other.owner().priority() <= sequence.owner().priority());
    }

    private int tenantShare(Owner owner) {
        return ofTenants.getOrDefault(owner.tenant(), 0);
    }

    private int requestShare(Owner owner) {
        return ofRequests.getOrDefault(owner.request(), 0);
    }

    /**
     * Who yields when the KV is outgrown: a stalled stream, then the other role's work, then the newest of the weakest
     * claim. So the oldest sequence of the best claim always finishes.
     */
    Sequence victim() {
        return Collections.max(newestFirst, victimOrder());
    }

    /**
     * Whom a waiting task preempts to get a sequence and that many tokens: other requests' stalled streams, then the
     * other role's work if the task is of this one, then answers of a lower priority, or of shares that stay at least as
     * large as its own.
     * Empty when all of those would not be enough.
     */
    static List<Sequence> victimsFor(Task task, int tokens, List<Sequence> running, Goal ownGoal, KvLedger ledger) {
        var staying = new ArrayList<>(running);
        var victims = new ArrayList<Sequence>();
        int free = ledger.capacity() - ledger.inUse();
        while (victims.isEmpty() || free < tokens) {
            Sequence victim = new FairShares(staying, ownGoal).victimFor(task);
            if (victim == null) {
                return List.of();
            }
            staying.remove(victim);
            victims.add(victim);
            free += victim.kv.reservation().tokens();
        }
        return victims;
    }

    private @Nullable Sequence victimFor(Task task) {
        return newestFirst.stream()
                .filter(sequence -> (task.goal() == ownGoal && isLent(sequence)) || yieldsTo(sequence, task))
                .max(victimOrder())
                .orElse(null);
    }

    private boolean yieldsTo(Sequence sequence, Task task) {
        return sequence instanceof GeneratingSequence
                && sequence.owner().request() != task.owner().request()
                && (sequence.isStalled() || holdsTooMuch(sequence.owner(), task.owner()));
    }

    /** Even a tenant of a lower priority keeps its last sequence. */
    private boolean holdsTooMuch(Owner holder, Owner claimant) {
        if (holder.tenant() == claimant.tenant()) {
            return requestShare(holder) > requestShare(claimant) + 1;
        }
        if (holder.priority() == claimant.priority()) {
            return tenantShare(holder) > tenantShare(claimant) + 1;
        }
        return holder.priority() < claimant.priority() && tenantShare(holder) > 1;
    }

    private boolean isLent(Sequence sequence) {
        return sequence.task().goal() != ownGoal;
    }

    /** Of equals, {@code max} takes the first. */
    private Comparator<Sequence> victimOrder() {
        return Comparator.comparing(Sequence::isStalled)
                .thenComparing(this::isLent)
                .thenComparing(Sequence::owner, order());
    }
}
