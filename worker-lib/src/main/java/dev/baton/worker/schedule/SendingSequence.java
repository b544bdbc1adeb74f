package dev.baton.worker.schedule;

import dev.baton.protocol.CachedTokens;
import dev.baton.worker.kv.KvSequence;
import dev.baton.worker.metrics.WorkerMetrics;
import java.time.Duration;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** A prompt that is computed for another worker. Each chunk's blocks travel while the next chunk computes. */
final class SendingSequence extends Sequence {
    /** Credit comes and goes, but a receiver that gives none for this long has stalled. */
    private static final Duration BRIEF_WAIT = Duration.ofSeconds(1);

    private final Task.Send task;
    private @Nullable BlockSender sender;

    SendingSequence(
            Task.Send task, KvSequence kv, Restorer restorer, long dueAt, WorkerMetrics metrics, LongSupplier clock) {
        super(kv, restorer, dueAt, metrics, clock);
        this.task = task;
    }

    @Override
    Task task() {
        return task;
    }

    /** Null until the cache has been read, since each block tells how much it gave. */
    @Nullable
    BlockSender sender() {
        return sender;
    }

    @Override
    void onRestored(CachedTokens restored) {
        metrics.cacheLookedUp(kv.filled(), kv.missing());
        sender = BlockSender.ofPrompt(task, kv, restored, clock);
        source = kv.missing() == 0 ? Source.NONE : Source.COMPUTING;
    }

    @Override
    boolean wantsChunk() {
        return super.wantsChunk() && !awaitsCredit();
    }

    @Override
    boolean isReading() {
        return source == Source.COMPUTING && sender != null && !sender.hasLackedCreditFor(BRIEF_WAIT);
    }

    /** A block is computed and has not gone out. Computing more would only pile up behind it. */
    boolean awaitsCredit() {
        return sender != null && sender.hasBlockReady();
    }

    @Override
    void onComputed(int tokens) {
        // Before they are sent, so that each block is exported once.
        kv.cacheFullBlocks();
        if (kv.missing() == 0) {
            source = Source.NONE;
        }
    }
}
