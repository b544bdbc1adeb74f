package dev.baton.transfer.engine;

import dev.baton.transfer.MemoryKind;
import dev.baton.transfer.TransferException;
import dev.baton.transfer.TransferException.Kind;
import dev.baton.transfer.Transport;
import dev.baton.transfer.binding.HostMemory;
import dev.baton.transfer.spi.Allocation;
import dev.baton.transfer.spi.Attachment;
import dev.baton.transfer.spi.Backend;
import dev.baton.transfer.spi.DeviceCopier;
import dev.baton.transfer.spi.Inbound;
import dev.baton.transfer.spi.Link;
import dev.baton.transfer.spi.Memory;
import dev.baton.transfer.spi.Operation;
import dev.baton.transfer.spi.PeerInfo;
import dev.baton.transfer.spi.Registration;
import dev.baton.transfer.spi.Route;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;

/**
 * Copies between two engines of one process, and fails on request. As a GPU backend it keeps "device" bytes inverted, so
 * that a missing host-device copy shows as wrong bytes.
 */
public final class FakeBackend implements Backend, DeviceCopier {
    /** An operation that was posted while {@link #holding}. */
    public record Held(Operation operation, CompletableFuture<Void> done) {
        public void finish() {
            copy(operation);
            done.complete(null);
        }
    }

    public final AtomicInteger opens = new AtomicInteger();
    public final AtomicInteger closes = new AtomicInteger();
    public final AtomicInteger links = new AtomicInteger();
    public final List<Operation> posted = new CopyOnWriteArrayList<>();
    public final Queue<Held> held = new ConcurrentLinkedQueue<>();
    public volatile PeerInfo lastPeer;
    public volatile boolean handles = true;
    public volatile boolean holding;
    /** Such an operation moves its bytes and then reports failure, as a lost acknowledgement would. */
    public volatile Predicate<Operation> fails = operation -> false;

    public volatile long maxRegistrationBytes = Long.MAX_VALUE;

    private final boolean gpu;
    private final String node;

    FakeBackend(Transport transport, String node) {
        this.gpu = transport.isGpuPeerCopy();
        this.node = node;
    }

    /** Handshakes go on succeeding, as they do when only the fabric is down. */
    public void setDown(boolean down) {
        fails = operation -> down;
    }

    @Override
    public List<String> describe() {
        return List.of("fake");
    }

    @Override
    public boolean canHandle(Route route) {
        return handles
                && (gpu
                        ? route.remote() == MemoryKind.GPU
                                && route.peer().node().equals(node)
                        : route.hostOnly());
    }

    @Override
    public Registration register(Memory memory) {
        if (memory.size() > maxRegistrationBytes) {
            throw new TransferException(Kind.EXHAUSTED, "Cannot pin the memory", "Raise the memlock limit.");
        }
        return Registration.NONE;
    }

    @Override
    public Link connect(PeerInfo peer) {
        links.incrementAndGet();
        lastPeer = peer;
        return new FakeLink();
    }

    @Override
    public Inbound accept(PeerInfo peer, byte[] offer) {
        return new Inbound() {
            @Override
            public byte[] answer() {
                return new byte[0];
            }

            @Override
            public void close() {}
        };
    }

    @Override
    public Optional<Allocation> allocate(MemoryKind kind, int device, long size) {
        return gpu && kind == MemoryKind.GPU ? Optional.of(HostMemory.allocate(size)) : Optional.empty();
    }

    @Override
    public Optional<DeviceCopier> deviceCopier() {
        return gpu ? Optional.of(this) : Optional.empty();
    }

    @Override
    public void toDevice(long hostAddress, Memory device, long offset, long length) {
        copyInverted(hostAddress, device.address() + offset, (int) length);
    }

    @Override
    public void toHost(Memory device, long offset, long hostAddress, long length) {
        copyInverted(device.address() + offset, hostAddress, (int) length);
    }

    @Override
    public void close() {
        closes.incrementAndGet();
    }

    private static void copyInverted(long from, long to, int length) {
        ByteBuffer source = HostMemory.view(from, length);
        ByteBuffer target = HostMemory.view(to, length);
        while (source.hasRemaining()) {
            target.put((byte) ~source.get());
        }
    }

    private static void copy(Operation operation) {
        boolean write = operation.direction() == Operation.Direction.WRITE;
        for (Operation.Range range : operation.ranges()) {
            long local = operation.local().address() + range.localOffset();
            long remote = operation.remote().address() + range.remoteOffset();
            HostMemory.copy(write ? local : remote, write ? remote : local, range.length());
        }
    }

    private final class FakeLink implements Link {
        private final Queue<Held> mine = new ConcurrentLinkedQueue<>();
        private boolean closed;

        @Override
        public byte[] offer() {
            return new byte[0];
        }

        @Override
        public void establish(byte[] answer) {}

        @Override
        public Attachment attach(Memory remote, byte[] key) {
            return () -> {};
        }

        @Override
        public synchronized CompletableFuture<Void> post(Operation operation) {
            if (closed) {
                return CompletableFuture.failedFuture(down());
            }
            posted.add(operation);
            var waiting = new Held(operation, new CompletableFuture<>());
            if (fails.test(operation)) {
                copy(operation);
                waiting.done().completeExceptionally(down());
            } else if (holding) {
                mine.add(waiting);
                held.add(waiting);
            } else {
                waiting.finish();
            }
            return waiting.done();
        }

        @Override
        public void close() {
            synchronized (this) {
                closed = true;
            }
            held.removeAll(mine);
            mine.forEach(waiting -> waiting.done().completeExceptionally(down()));
        }

        private TransferException down() {
            return new TransferException(Kind.LINK_FAILED, "The fake link is down");
        }
    }
}
