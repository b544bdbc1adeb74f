package dev.baton.worker.kv;

import dev.baton.engine.context.Batch;
import dev.baton.engine.context.Context;
import dev.baton.engine.context.ExportException;
import dev.baton.protocol.BlockLayout;
import dev.baton.protocol.Origin;
import dev.baton.protocol.TokenChain;
import dev.baton.worker.cache.BlockId;
import dev.baton.worker.cache.BlockStore;
import dev.baton.worker.cache.Pin;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The KV state of one request's tokens, filled from position 0 by the cache, by blocks or by computing.
 *
 * <p>Where blocks {@link BlockLayout#carriesState carry state}, one can be exported only while the sequence ends with it.
 * So such a sequence has <i>stops</i>, which no batch passes: each boundary, and its prompt's checkpoint.
 */
public final class KvSequence {
    private static final Logger log = LoggerFactory.getLogger(KvSequence.class);

    private final Context context;
    private final BlockStore cache;
    private final BlockLayout layout;
    private final KvLedger.Reservation reservation;
    private final TokenChain chain;
    private final int promptLength;
    private final int promptCheckpoint;

    private int filled;
    private int cachedUpTo;
    private boolean closed;

    KvSequence(KvStore store, KvLedger.Reservation reservation, TokenChain chain) {
        this.context = store.context();
        this.cache = store.cache();
        this.layout = cache.layout();
        this.reservation = reservation;
        this.chain = chain;
        this.promptLength = chain.length();
        this.promptCheckpoint = layout.promptCheckpoint(promptLength);
    }

    /** The positions before this one are present. */
    public int filled() {
        return filled;
    }

    /** How many positions are absent before the last token, which only the worker that samples may evaluate. */
    public int missing() {
        return chain.length() - 1 - filled;
    }

    public KvLedger.Reservation reservation() {
        return reservation;
    }

    public BlockStore cache() {
        return cache;
    }

    /** The most tokens that the next batch may add. */
    public int untilStop() {
        if (!layout.carriesState()) {
            return Integer.MAX_VALUE;
        }
        int boundary = layout.boundary(filled) + layout.spanTokens();
        return (promptCheckpoint > filled ? Math.min(promptCheckpoint, boundary) : boundary) - filled;
    }

    private boolean isAtStop() {
        return filled == layout.boundary(filled) || filled == promptCheckpoint;
    }

    /** How far the other chain could be restored, once this one's prompt is read; 0 if this one adds nothing to that. */
    public int willCache(TokenChain other, int limit) {
        int end = layout.sharedEnd(promptLength, Math.min(limit, chain.commonLength(other)));
        return end > filled && cache.fits(bytesUpTo(end)) ? end : 0;
    }

    /** Takes in a cached block that starts at {@link #filled()}. One that fails its checks leaves the cache. */
    public boolean restore(Pin block) {
        if (!block.verify()) {
            return false;
        }
        if (!importBlock(block.id().to(), block.address(), block.size())) {
            cache.discard(block.id().hash());
            return false;
        }
        cachedUpTo = filled;
        return true;
    }

    /** Whether a handed-over block with these positions can come next. */
    public boolean continuesWith(int from, int to) {
        int last = chain.length() - 1;
        boolean anyLength = layout.carriesState() && layout.cuts();
        return from == filled
                && (anyLength ? to > from && to <= last : to == Math.min(from + layout.spanTokens(), last));
    }

    /** Takes in, and caches as it is, a block that it {@link #continuesWith}. False if llama.cpp refuses it. */
    public boolean receive(int to, long address, long size) {
        int from = filled;
        if (!importBlock(to, address, size)) {
            return false;
        }
        if (layout.caches(from, to) && cache.fits(bytesUpTo(to))) {
            cache.putCopy(BlockId.endingAt(to, chain, layout), Origin.MEMORY, address, size);
        }
        cacheFullBlocks();
        return true;
    }

    private boolean importBlock(int to, long address, long size) {
        Context.ImportResult result = layout.cuts()
                ? context.importBlock(reservation.sequence(), filled, to, address, size)
                : context.importState(reservation.sequence(), to, address, size);
        boolean imported = result == Context.ImportResult.OK;
        if (imported) {
            filled = to;
        }
        return imported;
    }

    /** The full block that starts at {@code from}, if it is present here and in the cache's memory. */
    public @Nullable Pin cachedBlock(int from) {
        int to = from + layout.spanTokens();
        return to <= filled && layout.caches(from, to) ? cache.pin(chain.hashUpTo(to)) : null;
    }

    /** The end of the block from {@code from} that can be exported now, or else {@code from}. */
    public int exportableEnd(int from) {
        if (layout.carriesState()) {
            return missing() == 0 || isAtStop() ? Math.max(from, filled) : from;
        }
        int end = Math.min(from + layout.spanTokens(), chain.length() - 1);
        return end <= filled ? end : from;
    }

    /** Bytes enough to export that block. */
    public long blockRoom(int from, int to) {
        return layout.cuts() ? context.exportBytes(to - from) : context.stateBytes(reservation.sequence());
    }

    /** Writes that block into {@link #blockRoom} bytes, and returns how many it used. */
    public long exportBlock(int from, int to, long address) {
        return layout.cuts()
                ? context.exportBlock(reservation.sequence(), from, to, address, blockRoom(from, to))
                : context.exportState(reservation.sequence(), address, blockRoom(from, to));
    }

    /** Adds the next tokens to a batch and counts them as present: if the batch fails, close this sequence. */
    public void addTo(Batch batch, int count, boolean wantsLogits) {
        for (int end = filled + count; filled < end; filled++) {
            batch.add(chain.token(filled), filled, reservation.sequence(), wantsLogits);
        }
    }

    /** Adds guesses at the tokens after the chain's. They count as absent, and {@link #keepOfDraft} must follow the batch. */
    public void addDraftTo(Batch batch, int[] draft) {
        for (int i = 0; i < draft.length; i++) {
            batch.add(draft[i], filled + i, reservation.sequence(), true);
        }
    }

    /** Counts that many of them as present, since the chain is about to have them, and drops the rest. */
    public void keepOfDraft(int count) {
        filled += count;
        context.truncate(reservation.sequence(), filled);
    }

    /** An embedding model's output, after the batch that had the last token. */
    public float[] embedding() {
        return context.embedding(reservation.sequence());
    }

    /** Copies into the cache the blocks that have become full, and the prompt's checkpoint. Call it after each batch. */
    public void cacheFullBlocks() {
        if (!layout.carriesState()) {
            while (cachedUpTo + layout.spanTokens() <= filled) {
                cacheBlock(cachedUpTo + layout.spanTokens());
            }
        } else if (filled > cachedUpTo && isAtStop()) {
            cacheBlock(filled);
        }
    }

    /** Keeps what an answer that ends here has added, unless that is quickly computed again. */
    public void cacheEnd() {
        cacheFullBlocks();
        if (layout.carriesState() && filled - cachedUpTo >= layout.blockTokens()) {
            cacheBlock(filled);
        }
    }

    private void cacheBlock(int to) {
        cachedUpTo = to;
        int from = layout.startOf(to);
        if (layout.caches(from, to) && cache.fits(bytesUpTo(to))) {
            try {
                cache.put(
                        BlockId.endingAt(to, chain, layout),
                        Origin.MEMORY,
                        blockRoom(from, to),
                        address -> exportBlock(from, to, address));
            } catch (ExportException e) {
                log.warn("A block stays out of the cache. {}", e.getMessage());
            }
        }
    }

    private long bytesUpTo(int end) {
        int from = layout.startOf(end);
        return from / layout.spanTokens() * context.exportBytes(layout.spanTokens()) + context.exportBytes(end - from);
    }

    public boolean isClosed() {
        return closed;
    }

    /** Frees the KV reservation. */
    public void close() {
        if (promptCheckpoint > 0) {
            cache.touch(chain.hashUpTo(promptCheckpoint));
        }
        cache.touchUpTo(chain, cachedUpTo);
        context.remove(reservation.sequence());
        reservation.release();
        closed = true;
    }
}
