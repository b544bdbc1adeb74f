package dev.baton.transfer.contract;

import dev.baton.transfer.binding.HostMemory;
import dev.baton.transfer.engine.Region;
import dev.baton.transfer.spi.Allocation;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.SplittableRandom;
import java.util.zip.CRC32C;

/** Seeded contents and checksums, for host and GPU regions alike. */
public final class Bytes {
    private Bytes() {}

    public static byte[] random(long seed, int length) {
        byte[] bytes = new byte[length];
        new SplittableRandom(seed).nextBytes(bytes);
        return bytes;
    }

    public static void put(Region region, byte[] bytes) {
        try (Allocation host = HostMemory.allocate(bytes.length)) {
            HostMemory.view(host.address(), bytes.length).put(bytes);
            region.copyFromHost(host.address(), 0, bytes.length);
        }
    }

    public static byte[] get(Region region) {
        byte[] bytes = new byte[Math.toIntExact(region.size())];
        try (Allocation host = HostMemory.allocate(bytes.length)) {
            region.copyToHost(0, host.address(), bytes.length);
            HostMemory.view(host.address(), bytes.length).get(bytes);
        }
        return bytes;
    }

    public static long checksum(byte[] bytes) {
        return checksum(List.of(ByteBuffer.wrap(bytes)));
    }

    public static long checksum(List<ByteBuffer> buffers) {
        var crc = new CRC32C();
        buffers.forEach(crc::update);
        return crc.getValue();
    }
}
