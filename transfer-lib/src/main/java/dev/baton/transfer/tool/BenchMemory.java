package dev.baton.transfer.tool;

import dev.baton.transfer.binding.HostMemory;
import dev.baton.transfer.engine.Region;
import dev.baton.transfer.engine.TransferEngine;
import dev.baton.transfer.spi.Allocation;
import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.zip.CRC32C;

/** Makes, fills and checks a benchmark's regions, on the host or on a GPU. */
final class BenchMemory {
    private static final int CHUNK_BYTES = 1 << 20;

    private BenchMemory() {}

    static Region allocate(TransferEngine engine, boolean gpu, int device, long size) {
        return gpu ? engine.allocateGpu(device, size) : engine.allocate(size);
    }

    static void fill(Region region, long seed) {
        var random = new SplittableRandom(seed);
        long[] words = new long[CHUNK_BYTES / Long.BYTES];
        try (Allocation chunk = HostMemory.allocate(CHUNK_BYTES)) {
            for (long at = 0; at < region.size(); at += CHUNK_BYTES) {
                Arrays.setAll(words, index -> random.nextLong());
                HostMemory.view(chunk.address(), CHUNK_BYTES).asLongBuffer().put(words);
                region.copyFromHost(chunk.address(), at, Math.min(CHUNK_BYTES, region.size() - at));
            }
        }
    }

    static long checksum(Region region) {
        var crc = new CRC32C();
        try (Allocation chunk = HostMemory.allocate(CHUNK_BYTES)) {
            for (long at = 0; at < region.size(); at += CHUNK_BYTES) {
                int length = (int) Math.min(CHUNK_BYTES, region.size() - at);
                region.copyToHost(at, chunk.address(), length);
                crc.update(HostMemory.view(chunk.address(), length));
            }
        }
        return crc.getValue();
    }
}
