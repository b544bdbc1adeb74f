package dev.baton.transfer.gpu;

import dev.baton.transfer.MemoryKind;
import dev.baton.transfer.TransferException;
import dev.baton.transfer.Transport;
import dev.baton.transfer.spi.Allocation;
import dev.baton.transfer.spi.Backend;
import dev.baton.transfer.spi.DeviceCopier;
import dev.baton.transfer.spi.Inbound;
import dev.baton.transfer.spi.Link;
import dev.baton.transfer.spi.Memory;
import dev.baton.transfer.spi.PeerInfo;
import dev.baton.transfer.spi.Registration;
import dev.baton.transfer.spi.Route;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** Copies into and out of the GPU memory of other processes on this node. The target's CPU takes no part. */
final class GpuBackend implements Backend {
    private final Transport transport;
    private final String node;
    private final HandleTable handles;
    private final Devices devices;
    private final Beacon beacon;
    private final Duration peerTimeout;

    GpuBackend(Transport transport, String node, HandleTable handles, int home, Duration peerTimeout) {
        this.peerTimeout = peerTimeout;
        this.transport = transport;
        this.node = node;
        this.handles = handles;
        devices = new Devices(handles, home);
        try {
            beacon = new Beacon(devices, handles);
        } catch (TransferException failure) {
            devices.close();
            throw failure;
        }
    }

    @Override
    public List<String> describe() {
        return devices.topology().describe();
    }

    @Override
    public boolean canHandle(Route route) {
        return route.remote() == MemoryKind.GPU
                && route.peer().offers(transport)
                && route.peer().node().equals(node);
    }

    @Override
    public Registration register(Memory memory) {
        return memory.kind() == MemoryKind.GPU
                ? new GpuRegistration(handles, memory, devices.topology().busId(memory.device()), this::awaitPeers)
                : Registration.NONE;
    }

    @Override
    public Link connect(PeerInfo peer) {
        return new GpuLink(transport, devices);
    }

    @Override
    public Inbound accept(PeerInfo peer, byte[] offer) {
        return new Inbound() {
            @Override
            public byte[] answer() {
                return beacon.announcement();
            }

            /** No runtime can revoke a handle. Memory that a peer leaves open goes into {@link Quarantine}. */
            @Override
            public void close() {}
        };
    }

    @Override
    public Optional<Allocation> allocate(MemoryKind kind, int device, long size) {
        return kind == MemoryKind.GPU ? Optional.of(devices.allocate(device, size)) : Optional.empty();
    }

    @Override
    public Optional<DeviceCopier> deviceCopier() {
        return Optional.of(devices);
    }

    @Override
    public void close() {
        beacon.close();
        devices.close();
    }

    /** Our own memory is freed when the peers have let go. The caller's is freed as soon as its region has closed. */
    private void awaitPeers(long base) {
        if (!devices.owns(base)) {
            handles.quarantine().awaitRelease(base, peerTimeout);
        }
    }
}
