package dev.baton.worker.blocks;

import dev.baton.protocol.BlockHash;
import dev.baton.protocol.CachedTokens;
import dev.baton.worker.binding.MallocMemory;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;

/** One thread's GB/s through a block, for {@code scripts/benchmark.sh encryption}. Each line is a name, a tab and a figure. */
final class SealingBenchmark {
    /** A block of an 8B model: 64 tokens of 128 KiB. */
    private static final int BLOCK_BYTES = 8 << 20;

    private static final long NANOS = TimeUnit.SECONDS.toNanos(1);

    private SealingBenchmark() {}

    public static void main(String[] arguments) {
        var memory = new MallocMemory();
        var cipher = new BlockCipher(memory);
        var header = new BlockHeader(1, 1, 0, 64, CachedTokens.NONE, new BlockHash(0, 0));
        byte[] key = new byte[BlockCipher.KEY_BYTES];
        long payload = memory.allocate(BLOCK_BYTES);
        long body = memory.allocate(BlockCipher.bodyBytes(BLOCK_BYTES));
        memory.view(payload, BLOCK_BYTES).put(new byte[BLOCK_BYTES]);
        cipher.warmUp();

        measure("Checksum", () -> header.withChecksum(List.of(memory.view(payload, BLOCK_BYTES)), BLOCK_BYTES));
        measure("Sealing", () -> cipher.seal(key, header, payload, BLOCK_BYTES, body));
        byte[] sealed = cipher.seal(key, header, payload, BLOCK_BYTES, body);
        measure("Opening", () -> Objects.requireNonNull(cipher.open(key, sealed, body, BLOCK_BYTES, payload)));
    }

    private static void measure(String name, Runnable block) {
        long start = System.nanoTime();
        long blocks = 0;
        for (; System.nanoTime() - start < NANOS; blocks++) {
            block.run();
        }
        System.out.println(name + "\t" + (double) blocks * BLOCK_BYTES / (System.nanoTime() - start));
    }
}
