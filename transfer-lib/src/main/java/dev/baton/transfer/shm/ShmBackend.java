package dev.baton.transfer.shm;

import dev.baton.transfer.MemoryKind;
import dev.baton.transfer.TransferException;
import dev.baton.transfer.TransferException.Kind;
import dev.baton.transfer.binding.SharedFile;
import dev.baton.transfer.spi.Allocation;
import dev.baton.transfer.spi.Backend;
import dev.baton.transfer.spi.BackendContext;
import dev.baton.transfer.spi.Inbound;
import dev.baton.transfer.spi.Link;
import dev.baton.transfer.spi.Memory;
import dev.baton.transfer.spi.PeerInfo;
import dev.baton.transfer.spi.Registration;
import dev.baton.transfer.spi.Route;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** The initiator maps the target's segments and copies; the target does nothing. Only allocated memory can be a target. */
public final class ShmBackend implements Backend {
    private final String node;
    private final Path folder;
    private final Map<Long, Segment> segments = new ConcurrentHashMap<>();

    ShmBackend(String node, Path folder) {
        this.node = node;
        this.folder = folder;
    }

    public static Backend open(BackendContext context) {
        if (!SharedFile.supported()) {
            throw new TransferException(
                    Kind.UNAVAILABLE, "Shared memory needs 64-bit Linux on x86 or Arm", "Use tcp or auto.");
        }
        var backend = new ShmBackend(context.node(), Path.of("/dev/shm"));
        new Segment(backend.folder, 1, address -> {}).close();
        return backend;
    }

    @Override
    public List<String> describe() {
        return List.of(
                "host memory, this node; " + (folder.toFile().getUsableSpace() >> 20) + " MiB free in " + folder);
    }

    @Override
    public boolean canHandle(Route route) {
        return route.hostOnly() && route.peer().node().equals(node);
    }

    @Override
    public Optional<Allocation> allocate(MemoryKind kind, int device, long size) {
        if (kind != MemoryKind.HOST) {
            return Optional.empty();
        }
        var segment = new Segment(folder, size, segments::remove);
        segments.put(segment.address(), segment);
        return Optional.of(segment);
    }

    @Override
    public Registration register(Memory memory) {
        return new Registered(segments.get(memory.address()));
    }

    @Override
    public Link connect(PeerInfo peer) {
        return new ShmLink(folder);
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
    public void close() {}

    private record Registered(@Nullable Segment segment) implements Registration {
        @Override
        public byte[] key() {
            if (segment == null) {
                throw new TransferException(
                        Kind.NO_ROUTE,
                        "The target region is not in shared memory",
                        "Get it from TransferEngine.allocate, or allow tcp as well.");
            }
            return segment.key();
        }

        @Override
        public void close() {}
    }
}
