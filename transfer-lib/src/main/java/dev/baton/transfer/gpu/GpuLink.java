package dev.baton.transfer.gpu;

import dev.baton.transfer.MemoryKind;
import dev.baton.transfer.TransferException;
import dev.baton.transfer.TransferException.Kind;
import dev.baton.transfer.Transport;
import dev.baton.transfer.lifetime.Threads;
import dev.baton.transfer.lifetime.UseCount;
import dev.baton.transfer.spi.Attachment;
import dev.baton.transfer.spi.Link;
import dev.baton.transfer.spi.Memory;
import dev.baton.transfer.spi.Operation;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;

/** Queues an operation's copies on one stream and waits for that stream, for a few operations at a time. */
final class GpuLink implements Link {
    private static final int MAX_CONCURRENT_OPERATIONS = 4;

    private final Transport transport;
    private final Devices devices;
    private final ExecutorService copiers;
    private final UseCount running = new UseCount();
    /** The device that read the peer's beacon. It makes the copies whose local side is host memory. */
    private volatile int gateway;

    GpuLink(Transport transport, Devices devices) {
        this.transport = transport;
        this.devices = devices;
        copiers = Threads.pool(transport + "-copy", MAX_CONCURRENT_OPERATIONS);
    }

    @Override
    public byte[] offer() {
        return new byte[0];
    }

    @Override
    public void establish(byte[] answer) {
        gateway = Beacon.findReader(devices, answer);
    }

    @Override
    public Attachment attach(Memory remote, byte[] key) {
        return new RemoteRegion(RegionKey.decode(key, remote.size()));
    }

    @Override
    public CompletableFuture<Void> post(Operation operation) {
        if (!running.tryAcquire()) {
            return CompletableFuture.failedFuture(closedFailure());
        }
        CompletableFuture<Void> copied = CompletableFuture.runAsync(() -> run(operation), copiers);
        copied.whenComplete((done, failure) -> running.release());
        return copied;
    }

    /** A copy needs nothing from the peer's process, so those that have started end by themselves. */
    @Override
    public void close() {
        copiers.shutdown();
        running.drain().join();
    }

    private void run(Operation operation) {
        if (copiers.isShutdown()) {
            throw closedFailure();
        }
        var remote = (RemoteRegion) operation.attachment();
        int device = deviceFor(operation.local(), remote.key.busId());
        try {
            remote.mappingFor(device).use(base -> copy(operation, device, base + remote.key.offset()));
        } catch (TransferException failure) {
            throw new TransferException(Kind.LINK_FAILED, failure.reason(), failure.remedy(), failure);
        }
    }

    private int deviceFor(Memory local, String remoteBusId) {
        if (local.kind() == MemoryKind.GPU) {
            return local.device();
        }
        Topology topology = devices.topology();
        return topology.mayReach(gateway, remoteBusId) ? gateway : topology.ordinalOf(remoteBusId);
    }

    private void copy(Operation operation, int device, long remoteAddress) {
        boolean write = operation.direction() == Operation.Direction.WRITE;
        devices.batch(device, stream -> {
            for (Operation.Range range : operation.mergedRanges()) {
                long ours = operation.local().address() + range.localOffset();
                long theirs = remoteAddress + range.remoteOffset();
                devices.enqueueCopy(device, stream, write ? ours : theirs, write ? theirs : ours, range.length());
            }
        });
    }

    private TransferException closedFailure() {
        return new TransferException(Kind.LINK_FAILED, "The " + transport + " link was closed");
    }

    /** Mapped on first use, because a mapping belongs to the device that copies. */
    private final class RemoteRegion implements Attachment {
        private final RegionKey key;
        private final Map<Integer, HandleTable.Mapping> mappings = new HashMap<>();

        RemoteRegion(RegionKey key) {
            this.key = key;
        }

        synchronized HandleTable.Mapping mappingFor(int device) {
            return mappings.computeIfAbsent(device, unused -> devices.map(key, device));
        }

        @Override
        public synchronized void close() {
            mappings.values().forEach(HandleTable.Mapping::close);
            mappings.clear();
        }
    }
}
