package dev.baton.transfer.channel;

import dev.baton.transfer.TransferException;
import dev.baton.transfer.TransferException.Kind;
import dev.baton.transfer.Transport;
import dev.baton.transfer.engine.Batch;
import dev.baton.transfer.engine.Peer;
import dev.baton.transfer.engine.Region;
import dev.baton.transfer.engine.RegionDescriptor;
import dev.baton.transfer.engine.TransferEngine;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The memory that a sender holds at its receiver, and the writes into it. The channel's thread owns this. */
final class Areas {
    /** {@code device} is this side's GPU copy of the staging memory, for a GPU peer copy. */
    record Area(
            long id,
            Transport transport,
            RegionDescriptor remote,
            @Nullable Region device) {}

    private static final Logger LOG = LoggerFactory.getLogger(Areas.class);

    private final TransferEngine engine;
    private final Peer peer;
    private final int gpuDevice;
    private final Executor thread;
    private final Map<Long, CompletableFuture<RegionDescriptor>> requested = new HashMap<>();
    private final Map<Long, Area> held = new HashMap<>();
    private long lastId;
    private @Nullable TransferException ended;

    Areas(TransferEngine engine, Peer peer, int gpuDevice, Executor thread) {
        this.engine = engine;
        this.peer = peer;
        this.gpuDevice = gpuDevice;
        this.thread = thread;
    }

    /** A fresh ring on the first candidate that reaches the peer, has room for one, and can register both ends. */
    CompletableFuture<Area> openRing(List<Transport> candidates, Region staging) {
        return peer.route(candidates)
                .thenComposeAsync(
                        transport -> open(transport, staging)
                                .exceptionallyComposeAsync(
                                        error -> openRingWithout(transport, error, candidates, staging), thread),
                        thread);
    }

    private CompletableFuture<Area> openRingWithout(
            Transport failed, Throwable error, List<Transport> candidates, Region staging) {
        var others = new ArrayList<>(candidates);
        others.remove(failed);
        TransferException cause = TransferException.from(error, Kind.LINK_FAILED);
        return openRing(others, staging).handle((ring, othersFailedToo) -> {
            if (othersFailedToo != null) {
                throw cause;
            }
            LOG.warn("No ring at {} over {}, so using {}: {}", peer, failed, ring.transport(), cause.getMessage());
            return ring;
        });
    }

    /** An area as large as {@code staging}, proven reachable from it. */
    CompletableFuture<Area> open(Transport transport, Region staging) {
        if (ended != null) {
            return CompletableFuture.failedFuture(ended);
        }
        long id = ++lastId;
        var answer = new CompletableFuture<RegionDescriptor>();
        requested.put(id, answer);
        peer.sendNotification(new Message.Allocate(id, transport, staging.size()).encode());
        return Patience.limit(answer, engine.config())
                .thenCompose(remote -> {
                    Region device = transport.isGpuPeerCopy() ? engine.allocateGpu(gpuDevice, staging.size()) : null;
                    var area = new Area(id, transport, remote, device);
                    held.put(id, area);
                    return write(area, staging, 0, 0).thenApply(reached -> area);
                })
                .whenCompleteAsync(
                        (area, error) -> {
                            if (error != null) {
                                release(id);
                            }
                        },
                        thread);
    }

    CompletableFuture<Transport> write(Area area, Region staging, long offset, long length) {
        Region device = area.device();
        try {
            if (device != null) {
                device.copyFromHost(staging.address() + offset, offset, length);
            }
        } catch (RuntimeException e) {
            return CompletableFuture.failedFuture(e);
        }
        return peer.write(Batch.between(device != null ? device : staging, area.remote())
                .add(offset, offset, length)
                .via(area.transport()));
    }

    void onAllocated(Message.Allocated answer) {
        takeRequest(answer.area()).complete(answer.region());
    }

    void onRefused(long area, TransferException cause) {
        takeRequest(area).completeExceptionally(cause);
    }

    /** The area is never written again. The receiver frees it after the blocks that it still holds there. */
    void release(long id) {
        Area area = held.remove(id);
        if (area != null && area.device() != null) {
            area.device().closeAsync();
        }
        peer.sendNotification(new Message.Release(id).encode());
    }

    void close(TransferException cause) {
        ended = cause;
        List.copyOf(requested.keySet()).forEach(id -> onRefused(id, cause));
        List.copyOf(held.keySet()).forEach(this::release);
    }

    private CompletableFuture<RegionDescriptor> takeRequest(long area) {
        CompletableFuture<RegionDescriptor> request = requested.remove(area);
        if (request == null) {
            throw new TransferException(Kind.PROTOCOL, "The peer answered a request that was not made");
        }
        return request;
    }
}
