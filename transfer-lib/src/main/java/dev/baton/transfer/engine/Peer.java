package dev.baton.transfer.engine;

import dev.baton.transfer.MemoryKind;
import dev.baton.transfer.TransferException;
import dev.baton.transfer.TransferException.Kind;
import dev.baton.transfer.Transport;
import dev.baton.transfer.engine.PeerLinks.Effort;
import dev.baton.transfer.spi.Link;
import dev.baton.transfer.spi.Operation.Direction;
import dev.baton.transfer.spi.Operation.Range;
import dev.baton.transfer.spi.RegionTable;
import dev.baton.transfer.spi.Route;
import dev.baton.transfer.wire.ControlConnection;
import dev.baton.transfer.wire.Frame;
import dev.baton.transfer.wire.WireReader;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.function.Consumer;

/**
 * The dialing end of a connection, which reads and writes the other end's regions. No method here waits.
 *
 * <p>A future gives the transport that carried the batch, or fails with a {@link TransferException}. Batches in flight
 * together may finish in any order. A failed batch is not tried again, since some of its bytes may yet arrive; after
 * {@code LINK_FAILED}, later batches take the next transport.
 */
public final class Peer extends Connection {
    public static final int MAX_IN_FLIGHT = Link.MAX_IN_FLIGHT;

    private final PeerLinks links;
    private final Router router;
    private final Semaphore room = new Semaphore(MAX_IN_FLIGHT);

    Peer(EngineParts engine, ControlConnection control, Consumer<byte[]> handler) {
        super(engine, control, (self, message) -> handler.accept(message));
        links = new PeerLinks(engine, control);
        router = new Router(engine, control, links);
    }

    /** Completes when the bytes are in the peer's memory. Leave the local ranges unchanged until then. */
    public CompletableFuture<Transport> write(Batch batch) {
        return submit(Direction.WRITE, batch);
    }

    /** Completes when the bytes are in the local region. */
    public CompletableFuture<Transport> read(Batch batch) {
        return submit(Direction.READ, batch);
    }

    /**
     * The first of these transports that reaches the peer now: with GPU memory for a GPU peer copy, and with host
     * memory for the others. One that is resting is chosen only when no other works.
     */
    public CompletableFuture<Transport> route(List<Transport> candidates) {
        return forUser(router.first(
                candidates,
                transport -> {
                    MemoryKind kind = transport.isGpuPeerCopy() ? MemoryKind.GPU : MemoryKind.HOST;
                    return new Route(control.peer(), kind, kind);
                },
                Effort.AWAIT_PROBE,
                link -> CompletableFuture.completedFuture(link.transport())));
    }

    @Override
    void onFrame(Frame frame) {
        if (frame instanceof Frame.Ping) {
            links.checkProgress();
        } else if (frame instanceof Frame.Revoke revoke) {
            links.revoke(revoke.region()).thenRun(() -> control.send(new Frame.Revoked(revoke.call())));
        } else {
            throw WireReader.malformed("an unexpected " + frame.getClass().getSimpleName());
        }
    }

    @Override
    CompletableFuture<?> releaseLinks(TransferException cause) {
        return links.close(cause);
    }

    private CompletableFuture<Transport> submit(Direction direction, Batch batch) {
        if (!batch.local.belongsTo(engine.regions())) {
            throw new IllegalArgumentException("The local region belongs to another engine");
        }
        RegionTable.Lease lease;
        try {
            lease = admit(batch);
        } catch (TransferException e) {
            return CompletableFuture.failedFuture(e);
        }
        List<Range> ranges = List.copyOf(batch.ranges);
        byte[] notification = batch.notification;
        var route = new Route(control.peer(), batch.local.kind(), batch.remote.kind());
        List<Transport> candidates = batch.transport != null
                ? List.of(batch.transport)
                : engine.backends().order();
        return forUser(CompletableFuture.completedFuture(route)
                .thenCompose(same -> router.first(
                        candidates, any -> route, Effort.IF_READY, link -> link.bind(batch.local, batch.remote.id())))
                .thenCompose(binding -> post(direction, binding, route, ranges))
                .whenComplete((transport, error) -> {
                    if (error == null && notification != null) {
                        sendNotification(notification);
                    }
                    lease.close();
                    room.release();
                }));
    }

    private RegionTable.Lease admit(Batch batch) {
        for (Range range : batch.ranges) {
            Region.checkRange("local", batch.local.memory(), range.localOffset(), range.length());
        }
        RegionTable.Lease lease = batch.local.lease();
        if (!room.tryAcquire()) {
            lease.close();
            throw new TransferException(
                    Kind.EXHAUSTED, MAX_IN_FLIGHT + " batches are in flight to " + this, "Wait for some to finish.");
        }
        return lease;
    }

    private static CompletableFuture<Transport> post(
            Direction direction, PeerLink.Binding binding, Route route, List<Range> ranges) {
        if (binding.attached().memory().kind() != route.remote()) {
            throw new TransferException(Kind.OUT_OF_BOUNDS, "The descriptor has the wrong kind of memory");
        }
        return binding.link()
                .post(direction, binding, ranges)
                .thenApply(done -> binding.link().transport());
    }

    /** Moves to the event thread, and gives the caller a future whose cancellation cannot skip our clean-up. */
    private <T> CompletableFuture<T> forUser(CompletableFuture<T> inner) {
        var outer = new CompletableFuture<T>();
        inner.whenCompleteAsync(
                (result, error) -> {
                    if (error == null) {
                        outer.complete(result);
                    } else {
                        outer.completeExceptionally(TransferException.from(error, Kind.LINK_FAILED));
                    }
                },
                engine.events());
        return outer;
    }
}
