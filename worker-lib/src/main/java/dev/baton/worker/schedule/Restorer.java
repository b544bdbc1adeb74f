package dev.baton.worker.schedule;

import dev.baton.protocol.BlockLayout;
import dev.baton.protocol.CachedTokens;
import dev.baton.protocol.TokenChain;
import dev.baton.worker.cache.ChainLoader;
import dev.baton.worker.cache.Pin;
import dev.baton.worker.kv.KvSequence;
import java.util.List;
import java.util.function.LongSupplier;

/**
 * Fills the start of a sequence from the block cache. It waits for blocks that are on disk, and for those that another
 * sequence of this worker is about to compute, so that requests which arrive together read their common prefix once.
 */
final class Restorer implements AutoCloseable {
    /** What is the same for all of a worker's sequences. */
    record Shared(int leastAwaitedTokens, Runnable wake, LongSupplier clock) {}

    /** How a {@link #step} left things. */
    enum Outcome {
        RESTORED_ONE,
        WAITING,
        DONE
    }

    private final KvSequence kv;
    private final TokenChain chain;
    private final int limit;
    private final Shared shared;

    private ChainLoader loader;
    private int leastAwaitedTokens;
    private CachedTokens restored = CachedTokens.NONE;

    /** @param limit no position from this one on is restored */
    Restorer(KvSequence kv, TokenChain chain, int limit, Shared shared) {
        this.kv = kv;
        this.chain = chain;
        this.limit = limit;
        this.shared = shared;
        this.loader = new ChainLoader(kv.cache(), chain, limit, shared.wake(), shared.clock());
        this.leastAwaitedTokens = shared.leastAwaitedTokens();
    }

    /** Goes on after a {@link #close}, from where the sequence is now. */
    void reopen() {
        loader = new ChainLoader(kv.cache(), chain, limit, shared.wake(), shared.clock());
    }

    /** In all. */
    CachedTokens restored() {
        return restored;
    }

    /** @param mayImport false when this step's allowance is spent */
    Outcome step(boolean mayImport, List<Sequence> running) {
        int from = kv.filled();
        int end = loader.nextEnd(from);
        // No block can follow a checkpoint, so one is taken only when nothing better will come.
        if (end - from < kv.cache().layout().spanTokens() && awaitsOneOf(running, end)) {
            return Outcome.WAITING;
        }
        if (end == from) {
            return Outcome.DONE;
        }
        try (Pin block = mayImport ? loader.poll(end) : null) {
            if (block == null) {
                return loader.nextEnd(from) == from ? Outcome.DONE : Outcome.WAITING;
            }
            if (!kv.restore(block)) {
                return Outcome.DONE;
            }
            restored = restored.plus(block.takeOrigin(), end - from);
            return Outcome.RESTORED_ONE;
        }
    }

    private boolean awaitsOneOf(List<Sequence> running, int heldEnd) {
        BlockLayout layout = kv.cache().layout();
        int from = kv.filled();
        if (loader.isClosed() || from != layout.boundary(from)) {
            return false;
        }
        for (Sequence leader : running) {
            // One that is past the next block could not cache it.
            if (leader.isReading()
                    && leader.kv.filled() < from + layout.spanTokens()
                    && leader.kv.willCache(chain, limit) >= heldEnd + leastAwaitedOf(leader, heldEnd)) {
                leastAwaitedTokens = 1;
                return true;
            }
        }
        return false;
    }

    /** The end of a long common prefix is worth a wait too, if the leader has nearly finished. */
    private int leastAwaitedOf(Sequence leader, int heldEnd) {
        return heldEnd >= leastAwaitedTokens && leader.unread() <= leastAwaitedTokens ? 1 : leastAwaitedTokens;
    }

    @Override
    public void close() {
        loader.close();
    }
}
