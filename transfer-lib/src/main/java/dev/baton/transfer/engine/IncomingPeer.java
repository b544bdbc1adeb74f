package dev.baton.transfer.engine;

import dev.baton.transfer.MemoryKind;
import dev.baton.transfer.TransferException;
import dev.baton.transfer.TransferException.Kind;
import dev.baton.transfer.Transport;
import dev.baton.transfer.spi.Backend;
import dev.baton.transfer.spi.Inbound;
import dev.baton.transfer.spi.Link;
import dev.baton.transfer.spi.RegionTable;
import dev.baton.transfer.wire.ControlConnection;
import dev.baton.transfer.wire.Frame;
import dev.baton.transfer.wire.WireReader;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The target's end of a connection: it accepts links and hands out the keys of regions, one request at a time. */
final class IncomingPeer extends Connection {
    private static final Logger LOG = LoggerFactory.getLogger(IncomingPeer.class);
    private static final int MAX_LINKS = 32;
    private static final int MAX_WAITING_REQUESTS = 2 * Link.MAX_IN_FLIGHT;

    private record Accepted(
            Transport transport, Inbound inbound, @Nullable Region probe) {}

    /** Touched only by tasks of {@link #inTurn}. */
    private final Map<Long, Accepted> links = new HashMap<>();

    private final Set<Region> resolved = ConcurrentHashMap.newKeySet();
    private final AtomicInteger waiting = new AtomicInteger();
    private CompletableFuture<?> lastTask = CompletableFuture.completedFuture(null);

    IncomingPeer(EngineParts engine, ControlConnection control, BiConsumer<Connection, byte[]> handler) {
        super(engine, control, handler);
    }

    /** Completes when the peer can no longer reach the region: it has said so, or it has been cut off. */
    CompletableFuture<?> revoke(Region region) {
        resolved.remove(region);
        long call = control.nextCall();
        return control.request(call, new Frame.Revoke(call, region.memory().id()), Frame.Revoked.class)
                .handle((revoked, error) -> error == null ? CompletableFuture.completedFuture(null) : beginClose())
                .thenCompose(cutOff -> cutOff);
    }

    @Override
    void onFrame(Frame frame) {
        if (waiting.get() >= MAX_WAITING_REQUESTS) {
            throw WireReader.malformed("more than " + MAX_WAITING_REQUESTS + " requests at once");
        } else if (frame instanceof Frame.OpenLink request) {
            answer(request.call(), () -> openLink(request));
        } else if (frame instanceof Frame.Resolve request) {
            answer(request.call(), () -> resolve(request));
        } else if (frame instanceof Frame.CloseLink request) {
            inTurn(() -> closeLink(request.link()));
        } else if (!(frame instanceof Frame.Ping)) {
            throw WireReader.malformed("an unexpected " + frame.getClass().getSimpleName());
        }
    }

    @Override
    CompletableFuture<?> releaseLinks(TransferException cause) {
        return inTurn(() -> {
            List.copyOf(links.keySet()).forEach(this::closeLink);
            resolved.forEach(region -> region.removeKeyHolder(this));
        });
    }

    private synchronized CompletableFuture<?> inTurn(Runnable task) {
        waiting.incrementAndGet();
        lastTask = lastTask.thenRunAsync(task, engine.setup()).handle((done, error) -> {
            if (error != null) {
                LOG.error("Releasing a link of {} failed", this, error);
            }
            return waiting.decrementAndGet();
        });
        return lastTask;
    }

    private void answer(long call, Supplier<Frame> reply) {
        inTurn(() -> {
            try {
                if (isOpen()) {
                    control.send(reply.get());
                }
            } catch (RuntimeException | LinkageError e) {
                control.send(new Frame.Refusal(call, TransferException.from(e, Kind.LINK_FAILED)));
            }
        });
    }

    private Frame openLink(Frame.OpenLink request) {
        if (links.size() >= MAX_LINKS || links.containsKey(request.call())) {
            throw new TransferException(Kind.EXHAUSTED, "A connection has at most " + MAX_LINKS + " distinct links");
        }
        Transport transport = request.transport();
        Inbound inbound = engine.backends().get(transport).accept(control.peer(), request.offer());
        try {
            byte[] answer = inbound.answer();
            Region probe = transport.isGpuPeerCopy()
                    ? null
                    : engine.regions().allocate(List.of(transport), MemoryKind.HOST, 0, PeerLink.PROBE_BYTES);
            links.put(request.call(), new Accepted(transport, inbound, probe));
            return new Frame.LinkOpened(
                    request.call(), answer, probe == null ? 0 : probe.memory().id());
        } catch (RuntimeException e) {
            inbound.close();
            throw e;
        }
    }

    private Frame resolve(Frame.Resolve request) {
        Accepted link = links.get(request.link());
        if (link == null) {
            throw new TransferException(Kind.LINK_FAILED, "The link is closed");
        }
        Region region = engine.regions().find(request.region());
        try (RegionTable.Lease lease = region == null ? null : region.tryLease()) {
            if (region != null && lease != null) {
                Backend backend = engine.backends().get(link.transport());
                byte[] key = region.registerNow(link.transport(), backend).key();
                resolved.add(region);
                if (region.addKeyHolder(this)) {
                    return new Frame.Resolved(request.call(), lease.memory(), key);
                }
                resolved.remove(region);
            }
        }
        throw RemoteRegion.notRegistered();
    }

    private void closeLink(long id) {
        Accepted link = links.remove(id);
        if (link != null) {
            link.inbound().close();
            if (link.probe() != null) {
                link.probe().closeAsync();
            }
        }
    }
}
