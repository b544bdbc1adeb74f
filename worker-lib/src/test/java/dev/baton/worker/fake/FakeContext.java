package dev.baton.worker.fake;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.engine.context.Batch;
import dev.baton.engine.context.Context;
import dev.baton.engine.context.ExportException;
import dev.baton.engine.sampling.Sampler;
import dev.baton.engine.sampling.SamplingOptions;
import dev.baton.protocol.BlockLayout;
import dev.baton.protocol.Fingerprint;
import dev.baton.worker.cache.BlockStore;
import dev.baton.worker.cache.ManualStore;
import dev.baton.worker.kv.KvLedger;
import dev.baton.worker.kv.KvStore;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;

/**
 * A context whose KV state is the tokens themselves, with the memory that it exports to. Like llama.cpp, it imports any
 * block of the right length without looking inside.
 */
public final class FakeContext implements Context {
    public static final int BLOCK = 8;
    public static final Fingerprint FINGERPRINT = new Fingerprint("fake", "f16", true, "", BLOCK, "fake", 1);

    private final int capacity;
    private final List<List<Integer>> sequences = new ArrayList<>();
    private final Map<Integer, Integer> logits = new HashMap<>();
    private final List<Integer> batchSizes = new ArrayList<>();
    private Cuts cuts = Cuts.ANYWHERE;
    private int exportsToFail;

    public final FakeMemory memory = new FakeMemory();
    public int exports;
    public int imports;
    public int threads;
    public boolean readsInChunks = true;

    /** Runs within each decode, to pass time or to fail. */
    public Consumer<Batch> onDecode = batch -> {};

    public FakeContext(int capacity, int maxSequences) {
        this.capacity = capacity;
        while (sequences.size() < maxSequences) {
            sequences.add(new ArrayList<>());
        }
    }

    public KvStore store(int cacheBlocks, Cuts kind) {
        return new KvStore(this, new KvLedger(capacity, sequences.size()), cache(cacheBlocks, kind, null).store);
    }

    /** A block cache for it, with room for that many full blocks in memory. */
    public ManualStore cache(int blocks, Cuts kind, Path directory) {
        cuts = kind;
        BlockLayout layout = KvStore.layoutOf(this, BLOCK);
        long bytes = layout.cuts() ? blocks * exportBytes(layout.spanTokens()) : 0;
        return new ManualStore(layout, new BlockStore.Sizes(exportBytes(BLOCK), bytes, directory, 1 << 20), memory);
    }

    /** The "model": the token that follows depends on every one before. */
    public static int tokenAfter(List<Integer> tokens) {
        return Math.floorMod(tokens.hashCode(), 1009);
    }

    public void failNextExport() {
        exportsToFail++;
    }

    public int tokenAt(int batchRow) {
        return logits.get(batchRow);
    }

    public int positionsHeld() {
        return sequences.stream().mapToInt(List::size).sum();
    }

    public List<Integer> batchSizes() {
        return batchSizes;
    }

    public List<Integer> read(long address) {
        ByteBuffer state = memory.view(
                address,
                Integer.BYTES * (1L + memory.view(address, Integer.BYTES).getInt()));
        return IntStream.range(1, state.capacity() / Integer.BYTES)
                .mapToObj(state.asIntBuffer()::get)
                .toList();
    }

    public long write(long address, List<Integer> state) {
        ByteBuffer block = memory.view(address, exportBytes(state.size())).putInt(state.size());
        state.forEach(block::putInt);
        block.put(new byte[block.remaining()]);
        return block.capacity();
    }

    @Override
    public void useThreads(int count) {
        threads = count;
    }

    @Override
    public DecodeResult decode(Batch batch) {
        onDecode.accept(batch);
        logits.clear();
        batchSizes.add(batch.size());
        for (int row = 0; row < batch.size(); row++) {
            List<Integer> sequence = sequences.get(batch.sequence(row));
            assertThat(batch.position(row)).isEqualTo(sequence.size());
            sequence.add(batch.token(row));
            if (batch.wantsLogits(row)) {
                logits.put(row, tokenAfter(sequence));
            }
        }
        return positionsHeld() > capacity ? DecodeResult.KV_FULL : DecodeResult.OK;
    }

    @Override
    public long exportBlock(int sequence, int from, int to, long address, long size) {
        if (exportsToFail > 0) {
            exportsToFail--;
            throw new ExportException("out of luck");
        }
        exports++;
        assertThat(cuts == Cuts.ANYWHERE || to == length(sequence))
                .as("a state is that of the sequence's end")
                .isTrue();
        assertThat(size).isGreaterThanOrEqualTo(exportBytes(to - from));
        return write(address, sequences.get(sequence).subList(from, to));
    }

    @Override
    public ImportResult importBlock(int sequence, int from, int to, long address, long size) {
        imports++;
        assertThat(from).isEqualTo(length(sequence));
        if (read(address).size() != to - from) {
            return ImportResult.REJECTED;
        }
        sequences.get(sequence).addAll(read(address));
        return ImportResult.OK;
    }

    @Override
    public long exportState(int sequence, long address, long size) {
        assertThat(size).isGreaterThanOrEqualTo(stateBytes(sequence));
        return exportBlock(sequence, 0, length(sequence), address, size);
    }

    @Override
    public ImportResult importState(int sequence, int tokens, long address, long size) {
        return importBlock(sequence, 0, tokens, address, size);
    }

    @Override
    public void truncate(int sequence, int length) {
        assertThat(canTruncate()).isTrue();
        sequences.get(sequence).subList(length, length(sequence)).clear();
    }

    @Override
    public void remove(int sequence) {
        sequences.get(sequence).clear();
    }

    @Override
    public int length(int sequence) {
        return sequences.get(sequence).size();
    }

    @Override
    public int kvCapacity() {
        return capacity;
    }

    @Override
    public int maxSequences() {
        return sequences.size();
    }

    @Override
    public int maxBatch() {
        return 512;
    }

    @Override
    public boolean readsInChunks() {
        return readsInChunks;
    }

    @Override
    public float[] embedding(int sequence) {
        return new float[] {tokenAfter(sequences.get(sequence))};
    }

    @Override
    public long kvBytesPerToken() {
        return 100;
    }

    @Override
    public long exportBytes(int tokens) {
        return tokens * kvBytesPerToken() + (cuts == Cuts.AT_END ? 1000 : 0);
    }

    @Override
    public Cuts cuts() {
        return cuts;
    }

    /** More than the estimate, as for a model that compresses every few tokens into one more row. */
    @Override
    public long stateBytes(int sequence) {
        return exportBytes(length(sequence)) + length(sequence) / 4;
    }

    @Override
    public void sampleEach(int count, IntConsumer task) {
        IntStream.range(0, count).forEach(task);
    }

    @Override
    public Sampler newSampler(SamplingOptions options, int[] prompt, int[] generated) {
        throw new UnsupportedOperationException("Schedulers are handed their samplers");
    }

    @Override
    public void close() {}
}
