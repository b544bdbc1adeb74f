package dev.baton.worker.schedule;

import dev.baton.protocol.CachedTokens;
import dev.baton.protocol.DecodeEvent;
import dev.baton.worker.blocks.ArrivedBlock;
import dev.baton.worker.blocks.BlockHeader;
import dev.baton.worker.kv.KvSequence;
import dev.baton.worker.metrics.WorkerMetrics;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** The only way in for a block. llama.cpp would take a wrong one without a word, so every check is here. */
final class BlockReceiver {
    private final Task.Generate task;
    private final KvSequence kv;
    private final WorkerMetrics metrics;
    private final LongSupplier clock;

    private int epoch;
    private boolean epochIsOpen;
    private long progressAt;

    private String transport = "none";
    private int tokens;
    private long bytes;
    private @Nullable CachedTokens reusedBySenders;

    BlockReceiver(Task.Generate task, KvSequence kv, WorkerMetrics metrics, LongSupplier clock) {
        this.task = task;
        this.kv = kv;
        this.metrics = metrics;
        this.clock = clock;
        this.epoch = task.ticket().epoch() - 1;
    }

    /** Opens the next epoch, and issues its ticket. */
    void invite() {
        epoch++;
        epochIsOpen = true;
        progressAt = clock.getAsLong();
        task.outbox().send(new DecodeEvent.AwaitingBlocks(task.ticket().reissued(epoch, kv.filled())));
    }

    void closeEpoch() {
        epochIsOpen = false;
    }

    /** When the last ticket went out, or the last block came in. */
    long progressAt() {
        return progressAt;
    }

    /** True if the block was imported. */
    boolean offer(ArrivedBlock block) {
        BlockHeader header = block.header();
        if (!epochIsOpen || header.epoch() != epoch) {
            metrics.blockRejected("stale");
            return false;
        }
        if (!block.intact()) {
            return reject("damaged");
        }
        if (header.to() <= kv.filled()) {
            metrics.blockRejected("repeated");
            return false;
        }
        if (!kv.continuesWith(header.from(), header.to())) {
            return reject("out_of_order");
        }
        if (!header.tokenHash().equals(task.chain().hashUpTo(header.to()))) {
            return reject("foreign");
        }
        if (!kv.receive(header.to(), block.address(), block.size())) {
            return reject("unreadable");
        }
        if (reusedBySenders == null || header.reusedTokens().total() < reusedBySenders.total()) {
            reusedBySenders = header.reusedTokens();
        }
        transport = block.transport();
        tokens += header.to() - header.from();
        bytes += block.size();
        progressAt = clock.getAsLong();
        return true;
    }

    private boolean reject(String reason) {
        metrics.blockRejected(reason);
        closeEpoch();
        task.outbox().send(new DecodeEvent.BlockRejected(kv.filled(), reason));
        return false;
    }

    /** The account of a prompt that is whole, given what this worker's cache held and what it computed. */
    DecodeEvent.Prefilled summary(CachedTokens cachedTokens, int computedTokens) {
        // A sender computed all that its own cache lacked, even positions that were cached here.
        CachedTokens reused =
                reusedBySenders == null ? cachedTokens : reusedBySenders.atMost(cachedTokens.total() + tokens);
        return new DecodeEvent.Prefilled(transport, tokens, bytes, computedTokens + 1, reused);
    }
}
