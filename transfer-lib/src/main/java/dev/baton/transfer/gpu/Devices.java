package dev.baton.transfer.gpu;

import dev.baton.transfer.TransferException;
import dev.baton.transfer.TransferException.Kind;
import dev.baton.transfer.gpu.binding.GpuRuntime;
import dev.baton.transfer.spi.Allocation;
import dev.baton.transfer.spi.DeviceCopier;
import dev.baton.transfer.spi.Memory;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.LongConsumer;

/** This process's GPUs as one backend uses them: their memory, their streams and their ways to a peer's memory. */
final class Devices implements DeviceCopier, AutoCloseable {
    /** Smaller allocations share a block with strangers, and a handle would show a peer the whole block. */
    private static final long ALLOCATION_UNIT = 2L << 20;

    private final HandleTable handles;
    private final int home;
    private final GpuRuntime runtime;
    private final Topology topology;
    private final StreamPool streams;
    private final Set<Long> allocated = ConcurrentHashMap.newKeySet();

    Devices(HandleTable handles, int home) {
        this.home = home;
        this.handles = handles;
        runtime = handles.runtime();
        topology = Topology.probe(runtime);
        streams = new StreamPool(runtime);
    }

    /** The device to use where any would do. Touching another takes memory from whichever process works there. */
    int home() {
        return home;
    }

    Topology topology() {
        return topology;
    }

    Allocation allocate(int device, long size) {
        topology.require(device);
        handles.quarantine().requireRoom();
        if (size > Long.MAX_VALUE - ALLOCATION_UNIT) {
            throw new TransferException(Kind.EXHAUSTED, "No GPU has " + size + " bytes");
        }
        long rounded = (size + ALLOCATION_UNIT - 1) / ALLOCATION_UNIT * ALLOCATION_UNIT;
        var allocation = new DeviceAllocation(device, runtime.allocate(device, rounded));
        try {
            streams.run(device, stream -> runtime.zero(device, stream, allocation.address(), rounded));
            return allocation;
        } catch (TransferException failure) {
            allocation.close();
            throw failure;
        }
    }

    /** Whether the allocation that starts here came from {@link #allocate}, and so is ours to free. */
    boolean owns(long base) {
        return allocated.contains(base);
    }

    /** Opens a peer's allocation for the copies that {@code device} makes. */
    HandleTable.Mapping map(RegionKey key, int device) {
        if (!topology.mayReach(device, key.busId())) {
            throw new TransferException(
                    Kind.LINK_FAILED, "GPU " + topology.busId(device) + " has no peer access to " + key.busId());
        }
        int target = topology.ordinalOf(key.busId());
        if (target >= 0 && target != device) {
            runtime.enablePeerAccess(device, target);
        }
        return handles.open(key, device);
    }

    /** Gives {@code enqueue} a stream for {@link #enqueueCopy}, and waits for all that it queued. */
    void batch(int device, LongConsumer enqueue) {
        streams.run(device, enqueue);
    }

    void enqueueCopy(int device, long stream, long from, long to, long length) {
        runtime.copy(device, stream, from, to, length);
    }

    void copy(int device, long from, long to, long length) {
        if (length > 0) {
            batch(device, stream -> enqueueCopy(device, stream, from, to, length));
        }
    }

    @Override
    public void toDevice(long hostAddress, Memory device, long offset, long length) {
        copy(device.device(), hostAddress, addressIn(device, offset, length), length);
    }

    @Override
    public void toHost(Memory device, long offset, long hostAddress, long length) {
        copy(device.device(), addressIn(device, offset, length), hostAddress, length);
    }

    @Override
    public void close() {
        streams.close();
    }

    private static long addressIn(Memory region, long offset, long length) {
        if (!region.contains(offset, length)) {
            throw new TransferException(
                    Kind.OUT_OF_BOUNDS, length + " bytes at " + offset + " lie outside a region of " + region.size());
        }
        return region.address() + offset;
    }

    private final class DeviceAllocation implements Allocation {
        private final int device;
        private final long address;

        DeviceAllocation(int device, long address) {
            this.device = device;
            this.address = address;
            allocated.add(address);
        }

        @Override
        public long address() {
            return address;
        }

        @Override
        public void close() {
            allocated.remove(address);
            handles.quarantine().released(address).thenRun(() -> Cleanup.attempt(() -> runtime.free(device, address)));
        }
    }
}
