package dev.baton.transfer.gpu;

import dev.baton.transfer.MemoryKind;
import dev.baton.transfer.TransferException;
import dev.baton.transfer.TransferException.Kind;
import dev.baton.transfer.binding.HostMemory;
import dev.baton.transfer.spi.Allocation;
import dev.baton.transfer.spi.Memory;
import java.nio.ByteBuffer;
import java.security.SecureRandom;
import java.util.Arrays;

/**
 * Random bytes in GPU memory. A peer that reads them through their handle has proved that it is on this node and can
 * reach this process's GPUs. Making it proves that the runtime can allocate, copy and export.
 */
final class Beacon implements AutoCloseable {
    private static final int BYTES = 16;

    private final Allocation allocation;
    private final GpuRegistration registration;
    private final byte[] announcement;

    Beacon(Devices devices, HandleTable handles) {
        byte[] secret = new byte[BYTES];
        new SecureRandom().nextBytes(secret);
        int device = devices.home();
        allocation = devices.allocate(device, BYTES);
        try (Allocation host = HostMemory.allocate(BYTES)) {
            HostMemory.view(host.address(), BYTES).put(secret);
            devices.copy(device, host.address(), allocation.address(), BYTES);
            var memory = new Memory(0, allocation.address(), BYTES, MemoryKind.GPU, device);
            registration =
                    new GpuRegistration(handles, memory, devices.topology().busId(device), base -> {});
            byte[] key = registration.key();
            announcement =
                    ByteBuffer.allocate(BYTES + key.length).put(secret).put(key).array();
        } catch (TransferException failure) {
            allocation.close();
            throw failure;
        }
    }

    /** The bytes, and then the key of the region that holds them. */
    byte[] announcement() {
        return announcement.clone();
    }

    /** The first of our devices that can read a peer's beacon, counting from the home device. */
    static int findReader(Devices devices, byte[] announcement) {
        byte[] keyBytes = Arrays.copyOfRange(announcement, Math.min(BYTES, announcement.length), announcement.length);
        RegionKey key = RegionKey.decode(keyBytes, BYTES);
        String problem = "its memory holds other bytes than it announced";
        int count = devices.topology().gpus().size();
        for (int step = 0; step < count; step++) {
            int device = (devices.home() + step) % count;
            try {
                if (Arrays.equals(read(devices, key, device), 0, BYTES, announcement, 0, BYTES)) {
                    return device;
                }
            } catch (TransferException failure) {
                problem = failure.reason();
            }
        }
        throw new TransferException(
                Kind.LINK_FAILED,
                "The peer's GPU " + key.busId() + " cannot be reached: " + problem,
                "Run both as one user on one node, with peer access between their GPUs and shared IPC and PID namespaces.");
    }

    private static byte[] read(Devices devices, RegionKey key, int device) {
        HandleTable.Mapping mapping = devices.map(key, device);
        try (Allocation host = HostMemory.allocate(BYTES)) {
            mapping.use(base -> devices.copy(device, base + key.offset(), host.address(), BYTES));
            byte[] bytes = new byte[BYTES];
            HostMemory.view(host.address(), BYTES).get(bytes);
            return bytes;
        } finally {
            mapping.close();
        }
    }

    @Override
    public void close() {
        registration.close();
        allocation.close();
    }
}
