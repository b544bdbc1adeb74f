package dev.baton.worker.schedule;

import dev.baton.protocol.Owner;
import dev.baton.protocol.PromptSource;
import dev.baton.protocol.WorkerError;
import dev.baton.protocol.WorkerError.Code;
import dev.baton.worker.kv.KvSequence;
import dev.baton.worker.kv.KvStore;
import dev.baton.worker.metrics.WorkerMetrics;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.function.LongSupplier;
import java.util.function.Predicate;
import java.util.function.ToIntFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Who waits and who holds a KV reservation: admission, growth, preemption and deadlines. */
final class Admission {
    private record Waiting(Task task, long since, long dueAt, int tokensToCompute) {
        Owner owner() {
            return task.owner();
        }

        boolean resumed() {
            return task instanceof Task.Generate answer && answer.resumed();
        }

        boolean held() {
            return task instanceof Task.Generate answer && answer.source() == PromptSource.HELD;
        }
    }

    private static final WorkerError NO_ROOM_NOW = new WorkerError(Code.OVERLOADED, "The worker has no room just now");

    private final KvStore store;
    private final Goal ownGoal;
    private final Turns turns;
    private final SchedulerLimits limits;
    private final Restorer.Shared restoring;
    private final WorkerMetrics metrics;
    private final LongSupplier clock;
    /** In order of arrival. */
    private final List<Waiting> waiting = new ArrayList<>();
    /** In order of admission. */
    private final List<Sequence> running = new ArrayList<>();

    Admission(
            KvStore store,
            Goal ownGoal,
            Turns turns,
            SchedulerLimits limits,
            Runnable wake,
            WorkerMetrics metrics,
            LongSupplier clock) {
        this.restoring = new Restorer.Shared(limits.shortPromptTokens(), wake, clock);
        this.store = store;
        this.ownGoal = ownGoal;
        this.turns = turns;
        this.limits = limits;
        this.metrics = metrics;
        this.clock = clock;
    }

    /** A copy, so that the caller may release sequences as it goes. */
    <S extends Sequence> List<S> running(Class<S> kind) {
        var matching = new ArrayList<S>(running.size());
        for (Sequence sequence : running) {
            if (kind.isInstance(sequence)) {
                matching.add(kind.cast(sequence));
            }
        }
        return matching;
    }

    @Nullable
    GeneratingSequence find(long ticket) {
        for (Sequence sequence : running) {
            if (sequence instanceof GeneratingSequence answer
                    && answer.task().ticket().id() == ticket) {
                return answer;
            }
        }
        return null;
    }

    boolean isEmpty() {
        return running.isEmpty() && waiting.isEmpty();
    }

    boolean has(Goal goal) {
        return running.stream().anyMatch(sequence -> sequence.task().goal() == goal)
                || waiting(goal).findAny().isPresent();
    }

    int waitingCount() {
        return waiting.size();
    }

    /** The prompt tokens that are sure to be computed here, admitted or not. */
    int pendingPromptTokens() {
        int pending = 0;
        for (Sequence sequence : running) {
            boolean here = sequence.task().goal() != Goal.GENERATE || sequence.source == Sequence.Source.COMPUTING;
            pending += here ? sequence.unread() : 0;
        }
        for (Waiting next : waiting) {
            pending += next.task().goal() != Goal.GENERATE ? next.tokensToCompute() : 0;
        }
        return pending;
    }

    void add(Task task, double promptTokensPerSecond) {
        long now = clock.getAsLong();
        int tokens = tokensToCompute(task);
        waiting.add(new Waiting(task, now, now + (long) (tokens * 1e9 / promptTokensPerSecond), tokens));
    }

    private int tokensToCompute(Task task) {
        int length = task.chain().length();
        if (task instanceof Task.Embed) {
            return length;
        }
        boolean scored = task instanceof Task.Generate answer && answer.scoreFrom() != null;
        return length - 1 - (scored ? 0 : store.cache().heldPrefix(task.chain()));
    }

    /** Ends every task of that one's stream. Harmless for a task that has ended. */
    void cancel(Task task) {
        Predicate<Task> ofStream = other -> other.outbox().equals(task.outbox());
        waiting.removeIf(other -> ofStream.test(other.task()));
        running.stream().filter(other -> ofStream.test(other.task())).toList().forEach(this::release);
    }

    void releaseFinished() {
        for (Sequence sequence : running(Sequence.class)) {
            if (sequence.isFinished()) {
                sequence.kv.cacheFullBlocks();
                release(sequence);
            }
        }
    }

    /** Ends what has waited too long, finds room for each stream's next token, and admits what then fits. */
    void update(boolean afterLongBatch) {
        expire();
        grow();
        if (waiting.isEmpty()) {
            return;
        }
        admitInputs();
        // The other role's work gets no room that this role's own is waiting for.
        if (ownGoal == Goal.SEND) {
            if (admitSends(afterLongBatch)) {
                admitAnswers();
            }
        } else if (!admitAnswers() || !admitSends(afterLongBatch)) {
            // Their receivers hold KV for them, so two decode workers could otherwise wait for each other.
            dismissWaiting(next -> next.task().goal() == Goal.SEND, NO_ROOM_NOW);
        }
        dismissWaiting(Waiting::held, NO_ROOM_NOW);
    }

    private void expire() {
        long oldest = clock.getAsLong() - limits.queueTimeout().toNanos();
        dismissWaiting(
                next -> next.task().goal() != Goal.SEND && !next.resumed() && next.since() - oldest < 0,
                new WorkerError(Code.OVERLOADED, "No KV came free in time (baton.worker.queue-timeout)"));
        for (GeneratingSequence answer : running(GeneratingSequence.class)) {
            WorkerError noSampler = answer.samplerFailure();
            if (noSampler != null) {
                fail(answer, noSampler);
            } else if (answer.hasWaitedForBlocks(limits.queueTimeout())) {
                fail(answer, new WorkerError(Code.LEASE_EXPIRED, "No block came in time (baton.worker.queue-timeout)"));
            } else if (answer.hasWaitedForItsTurn(limits.queueTimeout()) && isOutranked(answer)) {
                fail(
                        answer,
                        new WorkerError(
                                Code.LEASE_EXPIRED, "A higher priority left it no time (baton.worker.queue-timeout)"));
            }
        }
    }

    private boolean isOutranked(Sequence prompt) {
        return running.stream()
                .anyMatch(other -> other.wantsChunk()
                        && other.owner().priority() > prompt.owner().priority());
    }

    private void grow() {
        for (GeneratingSequence answer : running(GeneratingSequence.class)) {
            while (!answer.kv.isClosed() && !answer.reserveNextToken()) {
                preempt(new FairShares(running, ownGoal).victim());
            }
        }
    }

    /**
     * The best claim first, then resumed answers, then by arrival. Nobody behind one that does not fit passes it, so a
     * large one is never starved. False if one waits.
     */
    private boolean admitAnswers() {
        while (true) {
            var shares = new FairShares(running, ownGoal);
            Optional<Waiting> next = waiting(Goal.GENERATE)
                    .min(Comparator.comparing(Waiting::owner, shares.order()).thenComparing(other -> !other.resumed()));
            if (next.isEmpty() || !admit(next.get())) {
                return next.isEmpty();
            }
        }
    }

    /**
     * A prompt to send is admitted only when it is its tenant's next to run, so that it finds the blocks of a like prompt before it
     * in the cache. False if one waits for KV.
     */
    private boolean admitSends(boolean afterLongBatch) {
        var shortRoom = new HashMap<Long, Integer>();
        for (Waiting next : waiting(Goal.SEND)
                .sorted(Comparator.comparing(Waiting::owner, turns.order()).thenComparingLong(Waiting::dueAt))
                .toList()) {
            long tenant = next.owner().tenant();
            int room = shortRoom.getOrDefault(tenant, afterLongBatch ? limits.shortPromptTokens() : -1);
            if (tokensDueBefore(next) < limits.chunkTokens()) {
                if (!admit(next)) {
                    return false;
                }
            } else if (next.tokensToCompute() <= room && admit(next)) {
                shortRoom.put(tenant, room - next.tokensToCompute());
            }
        }
        return true;
    }

    /**
     * Of a tenant's requests, the one with the fewest tokens admitted goes first, and none has much more than one chunk admitted. So requests
     * take turns, however many inputs each has.
     */
    private void admitInputs() {
        var admitted = new HashMap<Long, Integer>();
        running(EmbeddingSequence.class)
                .forEach(input -> admitted.merge(input.owner().request(), input.unread(), Integer::sum));
        ToIntFunction<Waiting> share =
                next -> admitted.getOrDefault(next.owner().request(), 0);
        while (true) {
            Waiting next = waiting(Goal.EMBED)
                    .filter(input -> share.applyAsInt(input) < limits.chunkTokens())
                    .min(Comparator.comparing(Waiting::owner, turns.order()).thenComparingInt(share))
                    .orElse(null);
            if (next == null || !admit(next)) {
                return;
            }
            admitted.merge(next.owner().request(), next.tokensToCompute(), Integer::sum);
        }
    }

    private Stream<Waiting> waiting(Goal goal) {
        return waiting.stream().filter(next -> next.task().goal() == goal);
    }

    private int tokensDueBefore(Waiting next) {
        int tokens = 0;
        for (Sequence sequence : running) {
            if (sequence instanceof SendingSequence prompt
                    && prompt.owner().tenant() == next.owner().tenant()
                    && prompt.dueAt <= next.dueAt()
                    && !prompt.awaitsCredit()) {
                tokens += prompt.kv.missing();
            }
        }
        return tokens;
    }

    private boolean admit(Waiting next) {
        Task task = next.task();
        int tokens = task instanceof Task.Generate answer
                ? GeneratingSequence.reservationFor(answer)
                : task.chain().length();
        KvSequence kv = store.tryOpen(task.chain(), tokens);
        if (kv == null) {
            FairShares.victimsFor(task, tokens, running, ownGoal, store.ledger())
                    .forEach(this::preempt);
            kv = store.tryOpen(task.chain(), tokens);
        }
        if (kv == null) {
            return false;
        }
        waiting.remove(next);
        metrics.queued(clock.getAsLong() - next.since());
        running.add(sequenceOf(task, kv, next.dueAt()));
        return true;
    }

    private Sequence sequenceOf(Task task, KvSequence kv, long dueAt) {
        var restorer = new Restorer(kv, task.chain(), task.restorable(), restoring);
        if (task instanceof Task.Generate answer) {
            return new GeneratingSequence(answer, kv, restorer, dueAt, metrics, clock);
        }
        return task instanceof Task.Embed input
                ? new EmbeddingSequence(input, kv, restorer, dueAt, metrics, clock)
                : new SendingSequence((Task.Send) task, kv, restorer, dueAt, metrics, clock);
    }

    private void preempt(Sequence victim) {
        metrics.preempted();
        victim.kv.cacheEnd();
        fail(victim, new WorkerError(Code.PREEMPTED, "Another request needed the KV"));
    }

    void release(Sequence sequence) {
        running.remove(sequence);
        sequence.close();
    }

    void fail(Sequence sequence, WorkerError error) {
        sequence.fail(error);
        release(sequence);
    }

    void dismissWaiting(WorkerError reason) {
        dismissWaiting(next -> true, reason);
    }

    private void dismissWaiting(Predicate<Waiting> which, WorkerError reason) {
        for (Iterator<Waiting> each = waiting.iterator(); each.hasNext(); ) {
            Waiting next = each.next();
            if (which.test(next)) {
                each.remove();
                next.task().outbox().fail(reason);
            }
        }
    }
}
