package dev.baton.worker.schedule;

import dev.baton.protocol.CachedTokens;
import dev.baton.protocol.Owner;
import dev.baton.protocol.WorkerError;
import dev.baton.worker.kv.KvSequence;
import dev.baton.worker.metrics.WorkerMetrics;
import java.util.List;
import java.util.function.LongSupplier;

/** A task that holds a KV reservation. Its positions come from one {@link Source} at a time, until it reaches its goal. */
abstract sealed class Sequence permits EmbeddingSequence, GeneratingSequence, SendingSequence {
    /** Where the next positions come from. */
    enum Source {
        CACHE,
        BLOCKS,
        COMPUTING,
        /** The prompt is whole. */
        NONE
    }

    final KvSequence kv;
    final long dueAt;
    final long admittedAt;
    final WorkerMetrics metrics;
    final LongSupplier clock;

    private final Restorer restorer;

    Source source = Source.CACHE;

    Sequence(KvSequence kv, Restorer restorer, long dueAt, WorkerMetrics metrics, LongSupplier clock) {
        this.kv = kv;
        this.restorer = restorer;
        this.dueAt = dueAt;
        this.admittedAt = clock.getAsLong();
        this.metrics = metrics;
        this.clock = clock;
    }

    abstract Task task();

    /** The cache has given all that it has: choose the next source. */
    abstract void onRestored(CachedTokens restored);

    /** A batch has computed this many more prompt tokens. */
    abstract void onComputed(int tokens);

    final Owner owner() {
        return task().owner();
    }

    /** Its sequence id in the context. */
    final int id() {
        return kv.reservation().sequence();
    }

    boolean wantsChunk() {
        return source == Source.COMPUTING;
    }

    /** The prompt tokens that chunks have yet to compute. */
    int unread() {
        return kv.missing();
    }

    /** Whether the rows of its chunks need logits. */
    boolean scores() {
        return false;
    }

    /** What is to be done with those logits, for its next chunk. The jobs may run on several threads. */
    List<Runnable> scoringJobs(int firstRow, int tokens) {
        return List.of();
    }

    /** It is computing its prompt, and nothing outside this worker holds it up. */
    boolean isReading() {
        return wantsChunk();
    }

    /** It has ended with its prompt, and is to be released. */
    boolean isFinished() {
        return false;
    }

    /** Its reader has stopped reading. */
    final boolean isStalled() {
        return !task().outbox().hasRoom();
    }

    /** False until it has all that it needs besides its KV. */
    boolean isPrepared() {
        return true;
    }

    /** Takes at most that many blocks from the cache, and returns how many. */
    final int restore(int allowance, List<Sequence> running) {
        int blocks = 0;
        while (source == Source.CACHE && isPrepared()) {
            Restorer.Outcome outcome = restorer.step(blocks < allowance, running);
            if (outcome == Restorer.Outcome.WAITING) {
                break;
            } else if (outcome == Restorer.Outcome.RESTORED_ONE) {
                blocks++;
            } else {
                restorer.close();
                onRestored(restorer.restored());
            }
        }
        return blocks;
    }

    /** Makes the cache the source once more. */
    final void restoreAgain() {
        restorer.reopen();
        source = Source.CACHE;
    }

    void fail(WorkerError error) {
        task().outbox().fail(error);
    }

    void close() {
        restorer.close();
        kv.close();
    }
}
