package dev.baton.transfer.engine;

import dev.baton.transfer.MemoryKind;
import dev.baton.transfer.TransferException;
import dev.baton.transfer.TransferException.Kind;
import dev.baton.transfer.Transport;
import dev.baton.transfer.engine.RemoteRegion.Attached;
import dev.baton.transfer.lifetime.UseCount;
import dev.baton.transfer.spi.Backend;
import dev.baton.transfer.spi.Link;
import dev.baton.transfer.spi.Operation;
import dev.baton.transfer.spi.Operation.Direction;
import dev.baton.transfer.spi.Operation.Range;
import dev.baton.transfer.spi.Registration;
import dev.baton.transfer.wire.ControlConnection;
import dev.baton.transfer.wire.Frame;
import io.micrometer.core.instrument.Counter;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The life of one backend's link to one peer: handshake, probe, attached regions, operations, and close. */
final class PeerLink {
    /** A full packet at RDMA's largest MTU: a switch with a smaller one passes short packets and drops the others. */
    static final int PROBE_BYTES = 4096;

    private static final Logger LOG = LoggerFactory.getLogger(PeerLink.class);

    /** Two regions that can reach each other on a link. */
    record Binding(PeerLink link, Region local, Registration registration, RemoteRegion remote, Attached attached) {}

    private final EngineParts engine;
    private final ControlConnection control;
    private final Transport transport;
    private final Backend backend;
    private final BiConsumer<PeerLink, TransferException> onFailure;
    private final long id;
    private final Counter written;
    private final Counter read;
    private final StallWatch watch;
    private final CompletableFuture<Link> link = new CompletableFuture<>();
    private final CompletableFuture<PeerLink> ready = new CompletableFuture<>();
    private final CompletableFuture<Void> closed = new CompletableFuture<>();
    /** Handshake and attach calls, which must not race with the backend's close. */
    private final UseCount setupCalls = new UseCount();

    private final Map<Long, RemoteRegion> remotes = new HashMap<>();
    private volatile @Nullable TransferException closeCause;

    PeerLink(
            EngineParts engine,
            ControlConnection control,
            Transport transport,
            BiConsumer<PeerLink, TransferException> onFailure) {
        this.engine = engine;
        this.control = control;
        this.transport = transport;
        this.onFailure = onFailure;
        backend = engine.backends().get(transport);
        id = control.nextCall();
        written = engine.meters().bytes(transport, Direction.WRITE);
        read = engine.meters().bytes(transport, Direction.READ);
        watch = new StallWatch(engine.config().peerTimeout(), System::nanoTime);
        setupCalls.tryAcquire();
    }

    void open() {
        link.completeAsync(() -> backend.connect(control.peer()), engine.setup())
                .thenComposeAsync(this::shakeHands, engine.setup())
                .whenComplete((probeRegion, error) -> setupCalls.release())
                .thenCompose(this::probe)
                .whenComplete((proven, error) -> {
                    if (error == null) {
                        ready.complete(this);
                    } else {
                        TransferException cause = explain(error);
                        onFailure.accept(this, cause);
                        ready.completeExceptionally(cause);
                    }
                });
    }

    Transport transport() {
        return transport;
    }

    /** Completes once the link has really carried bytes. */
    CompletableFuture<PeerLink> ready() {
        return ready;
    }

    CompletableFuture<Void> closed() {
        return closed;
    }

    /** The caller holds a lease on {@code local} until this and any operation on the binding have completed. */
    CompletableFuture<Binding> bind(Region local, long remoteId) {
        return local.registration(transport, backend, engine.setup()).thenCompose(registration -> {
            RemoteRegion remote = remote(remoteId);
            return remote.attached.thenApply(attached -> new Binding(this, local, registration, remote, attached));
        });
    }

    CompletableFuture<Void> post(Direction direction, Binding binding, List<Range> ranges) {
        long bytes = 0;
        for (Range range : ranges) {
            Region.checkRange("remote", binding.attached().memory(), range.remoteOffset(), range.length());
            bytes += range.length();
        }
        double moved = (double) bytes;
        return ranges.isEmpty()
                ? CompletableFuture.completedFuture(null)
                : start(direction, binding, ranges, bytes)
                        .thenRun(() -> (direction == Direction.WRITE ? written : read).increment(moved));
    }

    void checkProgress() {
        if (watch.stalled()) {
            onFailure.accept(this, new TransferException(Kind.LINK_FAILED, "The " + transport + " link stood still"));
        }
    }

    /** Lets go of one of the peer's regions. Never fails. */
    CompletableFuture<?> revoke(long remoteId) {
        RemoteRegion remote;
        synchronized (this) {
            remote = remotes.get(remoteId);
        }
        return remote == null
                ? CompletableFuture.completedFuture(null)
                : remote.drop(engine.setup()).thenRun(() -> forget(remoteId, remote));
    }

    CompletableFuture<Void> close(TransferException cause) {
        List<Long> attached;
        synchronized (this) {
            if (closeCause != null) {
                return closed;
            }
            closeCause = cause;
            attached = List.copyOf(remotes.keySet());
        }
        setupCalls
                .drain()
                .thenRunAsync(this::closeBackendLink, engine.setup())
                .thenCompose(stopped -> CompletableFuture.allOf(
                        attached.stream().map(this::revoke).toArray(CompletableFuture[]::new)))
                .whenComplete((released, error) -> {
                    if (error != null) {
                        LOG.error("Closing the {} link to {} failed", transport, control, error);
                    }
                    control.send(new Frame.CloseLink(id));
                    closed.complete(null);
                });
        return closed;
    }

    private void closeBackendLink() {
        if (!link.isCompletedExceptionally()) {
            link.join().close();
        }
    }

    private CompletableFuture<Long> shakeHands(Link opening) {
        return control.request(id, new Frame.OpenLink(id, transport, opening.offer()), Frame.LinkOpened.class)
                .thenApplyAsync(
                        opened -> {
                            opening.establish(opened.answer());
                            return opened.probeRegion();
                        },
                        engine.setup());
    }

    /** A handshake can succeed where no data gets through: a fabric may be down, or the peer in another container. */
    private CompletableFuture<Void> probe(long probeRegion) {
        if (probeRegion == 0) {
            return CompletableFuture.completedFuture(null);
        }
        Region source = engine.regions().allocate(List.of(), MemoryKind.HOST, 0, PROBE_BYTES);
        return bind(source, probeRegion)
                .thenCompose(binding -> {
                    Region.checkRange("remote", binding.attached().memory(), 0, PROBE_BYTES);
                    return start(Direction.WRITE, binding, List.of(new Range(0, 0, PROBE_BYTES)), PROBE_BYTES);
                })
                .whenComplete((proven, error) -> source.closeAsync());
    }

    private CompletableFuture<Void> start(Direction direction, Binding binding, List<Range> ranges, long bytes) {
        if (closeCause != null || !binding.remote().uses.tryAcquire()) {
            throw explain(RemoteRegion.notRegistered());
        }
        Attached target = binding.attached();
        var operation = new Operation(
                direction,
                binding.local().memory(),
                binding.registration(),
                target.memory(),
                target.attachment(),
                ranges);
        watch.started(bytes);
        return link.thenCompose(open -> open.post(operation)).handle((done, error) -> {
            watch.finished();
            binding.remote().uses.release();
            if (error == null) {
                return null;
            }
            TransferException cause = explain(error);
            if (cause.kind() != Kind.OUT_OF_BOUNDS && cause.kind() != Kind.EXHAUSTED) {
                onFailure.accept(this, cause);
            }
            throw cause;
        });
    }

    private RemoteRegion remote(long remoteId) {
        RemoteRegion remote;
        synchronized (this) {
            RemoteRegion known = remotes.get(remoteId);
            if (known != null) {
                return known;
            }
            if (closeCause != null) {
                throw closeCause;
            }
            setupCalls.tryAcquire();
            remote = new RemoteRegion();
            remotes.put(remoteId, remote);
        }
        long call = control.nextCall();
        control.request(call, new Frame.Resolve(call, id, remoteId), Frame.Resolved.class)
                .thenApplyAsync(
                        found -> new Attached(found.memory(), link.join().attach(found.memory(), found.key())),
                        engine.setup())
                .whenComplete((attached, error) -> {
                    setupCalls.release();
                    if (error == null) {
                        remote.attached.complete(attached);
                        return;
                    }
                    // Other failures are remembered, so that each batch goes straight to the next backend.
                    if (explain(error).kind() == Kind.OUT_OF_BOUNDS) {
                        forget(remoteId, remote);
                    }
                    remote.attached.completeExceptionally(explain(error));
                });
        return remote;
    }

    private synchronized void forget(long remoteId, RemoteRegion remote) {
        remotes.remove(remoteId, remote);
    }

    /** A backend that was closed under an operation cannot know why. */
    private TransferException explain(Throwable error) {
        TransferException cause = control.failure() != null ? control.failure() : closeCause;
        return cause != null ? cause : TransferException.from(error, Kind.LINK_FAILED);
    }
}
