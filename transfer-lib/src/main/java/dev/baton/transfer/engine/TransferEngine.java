package dev.baton.transfer.engine;

import dev.baton.transfer.Availability;
import dev.baton.transfer.MemoryKind;
import dev.baton.transfer.TransferConfig;
import dev.baton.transfer.TransferException;
import dev.baton.transfer.TransferException.Kind;
import dev.baton.transfer.Transport;
import dev.baton.transfer.binding.HostMemory;
import dev.baton.transfer.lifetime.Threads;
import dev.baton.transfer.spi.Backend;
import dev.baton.transfer.spi.BackendContext;
import dev.baton.transfer.spi.BackendFactory;
import dev.baton.transfer.spi.RegionTable;
import dev.baton.transfer.wire.Handshake;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/**
 * Moves bytes between this process's regions and those of its peers. Thread-safe; one engine serves a whole process.
 *
 * <p>Handlers run, and futures complete, on the engine's one event thread. Code there may close things, but must not
 * wait for another of the engine's futures. Failures are {@link TransferException}s.
 */
public final class TransferEngine implements AutoCloseable {
    private static final int SETUP_THREADS = 8;

    private final EngineParts parts;
    private final Dialer dialer;
    private final Set<Listener> listeners = new HashSet<>();
    private boolean closed;

    TransferEngine(TransferConfig config, Map<Transport, BackendFactory> factories, String node) {
        var table = new ConcurrentHashMap<Long, Region>();
        RegionTable leases = id -> {
            Region region = table.get(id);
            return region == null ? null : region.tryLease();
        };
        var backends = new Backends(new BackendContext(config, node, leases), factories);
        ExecutorService setup = Threads.pool("setup", SETUP_THREADS);
        var meters = new TransferMeters(config.meters());
        for (TransferMeters.Fallback cause : TransferMeters.Fallback.values()) {
            meters.fallbacks(cause)
                    .increment(cause == TransferMeters.Fallback.NO_RDMA && backends.rdmaFellBack() ? 1 : 0);
        }
        parts = new EngineParts(
                config,
                new SecureRandom().nextLong(),
                node,
                new Handshake(config.token(), config.peerTimeout()),
                backends,
                new Regions(table, backends, setup),
                meters,
                setup,
                Threads.pool("events", 1));
        dialer = new Dialer(parts);
    }

    /** Opens the configured backends, but no port. A named one that cannot work throws, with reason and remedy. */
    public static TransferEngine open(TransferConfig config) {
        return new TransferEngine(config, BackendRegistry.standard(), thisNode());
    }

    /** Opens and closes every backend there is, whichever are configured, and says what each found. */
    public static List<Availability> probe(TransferConfig config) {
        var context = new BackendContext(config, thisNode(), id -> null);
        var found = new ArrayList<Availability>();
        for (Transport transport : Transport.values()) {
            try (Backend backend = Backends.openOne(transport, BackendRegistry.standard(), context)) {
                found.add(new Availability(transport, true, backend.describe()));
            } catch (TransferException e) {
                List<String> why = e.remedy().isEmpty() ? List.of(e.reason()) : List.of(e.reason(), e.remedy());
                found.add(new Availability(transport, false, why));
            }
        }
        return found;
    }

    public TransferConfig config() {
        return parts.config();
    }

    /** The backends that are open, in order of preference. */
    public List<Transport> transports() {
        return parts.backends().order();
    }

    /** Zeroed host memory that every host transport can reach. */
    public Region allocate(long size) {
        return parts.regions().allocate(transports(), MemoryKind.HOST, 0, size);
    }

    /** Zeroed host memory for one transport alone, which spares shared memory when that is another. */
    public Region allocate(long size, Transport transport) {
        return parts.regions().allocate(List.of(transport), MemoryKind.HOST, 0, size);
    }

    /** Zeroed memory on the GPU with this ordinal. Needs {@code xgmi} or {@code cuda-ipc}. */
    public Region allocateGpu(int device, long size) {
        return parts.regions().allocate(transports(), MemoryKind.GPU, device, size);
    }

    /** The caller's host memory, which must outlive the region. Peers cannot reach it over shared memory. */
    public Region register(long address, long size) {
        return parts.regions().register(MemoryKind.HOST, 0, address, size, null);
    }

    /** The whole capacity of a direct buffer. Peers cannot reach it over shared memory. */
    public Region register(ByteBuffer buffer) {
        if (!buffer.isDirect() || buffer.isReadOnly()) {
            throw new IllegalArgumentException("Only a direct, writable buffer can be registered");
        }
        return parts.regions().register(MemoryKind.HOST, 0, HostMemory.addressOf(buffer), buffer.capacity(), buffer);
    }

    /** The caller's GPU memory, which must outlive the region. */
    public Region registerGpu(int device, long address, long size) {
        return parts.regions().register(MemoryKind.GPU, device, address, size, null);
    }

    /** Binds the configured address and port. The handler gets each notification, with its connection. */
    public synchronized Listener listen(BiConsumer<Connection, byte[]> handler) {
        if (closed) {
            throw new TransferException(Kind.CLOSED, "The engine is closed");
        }
        var listener = new Listener(parts, handler, this::forget);
        listeners.add(listener);
        listener.start();
        return listener;
    }

    /** Makes a new connection to a {@link Listener#address()}, without waiting. The handler gets its notifications. */
    public CompletableFuture<Peer> connect(String address, Consumer<byte[]> handler) {
        return dialer.connect(address, handler);
    }

    /** As {@link #connect(String, Consumer)}, ignoring notifications. */
    public CompletableFuture<Peer> connect(String address) {
        return connect(address, message -> {});
    }

    /** Closes listeners and connections. Regions stay valid for their owners, and the backends close after the last. */
    @Override
    public void close() {
        List<Listener> open;
        synchronized (this) {
            if (closed) {
                return;
            }
            closed = true;
            open = List.copyOf(listeners);
        }
        dialer.close();
        open.forEach(Listener::close);
        parts.regions().drain().thenRun(() -> {
            parts.backends().close();
            parts.setup().shutdown();
        });
    }

    static String thisNode() {
        try {
            return Files.readString(Path.of("/proc/sys/kernel/random/boot_id")).strip();
        } catch (IOException notLinux) {
            return "";
        }
    }

    private synchronized void forget(Listener listener) {
        listeners.remove(listener);
    }
}
