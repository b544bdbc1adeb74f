package dev.baton.transfer.channel;

import dev.baton.transfer.TransferException;
import dev.baton.transfer.TransferException.Kind;
import dev.baton.transfer.Transport;
import dev.baton.transfer.binding.HostMemory;
import dev.baton.transfer.engine.Connection;
import dev.baton.transfer.engine.Region;
import dev.baton.transfer.engine.TransferEngine;
import dev.baton.transfer.lifetime.UseCount;
import dev.baton.transfer.spi.Allocation;
import dev.baton.transfer.wire.WireReader;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The receiving end of one channel. The engine's event thread owns it; only closing a block happens elsewhere. */
final class Receiver {
    private static final Logger LOG = LoggerFactory.getLogger(Receiver.class);
    /** The ring in use and its successor, an oversize block on each, and some slack for those being given up. */
    private static final int MAX_AREAS = 8;

    /** {@code mirror} is the host copy of an area in GPU memory. */
    private record Area(
            Transport transport, Region region, @Nullable Allocation mirror, UseCount blocks) {
        /** Frees the memory after the last block in it has been closed. */
        void retire() {
            blocks.drain().thenRun(() -> {
                region.closeAsync();
                if (mirror != null) {
                    mirror.close();
                }
            });
        }
    }

    private final TransferEngine engine;
    private final ChannelOptions options;
    private final Connection connection;
    private final Consumer<ReceivedBlock> handler;
    private final Map<Long, Area> areas = new HashMap<>();
    private final AtomicInteger held = new AtomicInteger();
    private long nextSequence;
    private boolean refused;

    Receiver(TransferEngine engine, ChannelOptions options, Connection connection, Consumer<ReceivedBlock> handler) {
        this.engine = engine;
        this.options = options;
        this.connection = connection;
        this.handler = handler;
    }

    void onMessage(byte[] bytes) {
        if (refused) {
            return;
        }
        try {
            dispatch(Message.decode(bytes));
        } catch (RuntimeException failure) {
            TransferException e = TransferException.from(failure, Kind.UNAVAILABLE);
            refused = true;
            LOG.warn("Ending the channel from {}: {}", connection, e.getMessage());
            reply(new Message.Refused(0, e.kind(), e.reason(), e.remedy()));
            connection.close();
        }
    }

    void releaseAreas() {
        areas.values().forEach(Area::retire);
        areas.clear();
    }

    private void dispatch(Message message) {
        if (message instanceof Message.Block block) {
            deliver(block);
        } else if (message instanceof Message.Allocate request) {
            allocate(request);
        } else if (message instanceof Message.Release release) {
            Area area = areas.remove(release.area());
            if (area != null) {
                area.retire();
            }
        } else if (message instanceof Message.Open open && open.version() == Message.VERSION) {
            reply(new Message.Sizes(options.slotBytes(), options.slots(), options.maxBlockBytes()));
        } else {
            throw WireReader.malformed("an unexpected " + message.getClass().getSimpleName());
        }
    }

    private void allocate(Message.Allocate request) {
        long size = request.size();
        if (size < 1 || size > Math.max(options.ringBytes(), options.maxBlockBytes())) {
            throw WireReader.malformed("a request for " + size + " bytes, which is past the block limit");
        }
        if (areas.size() >= MAX_AREAS || areas.containsKey(request.area())) {
            throw WireReader.malformed("a request for more than " + MAX_AREAS + " distinct areas");
        }
        Transport transport = request.transport();
        Allocation mirror = null;
        try {
            mirror = transport.isGpuPeerCopy() ? HostMemory.allocate(size) : null;
            Region region =
                    mirror != null ? engine.allocateGpu(options.gpuDevice(), size) : engine.allocate(size, transport);
            areas.put(request.area(), new Area(transport, region, mirror, new UseCount()));
            reply(new Message.Allocated(request.area(), region.descriptor()));
        } catch (TransferException e) {
            if (mirror != null) {
                mirror.close();
            }
            reply(new Message.Refused(request.area(), e.kind(), e.reason(), e.remedy()));
        }
    }

    private void deliver(Message.Block block) {
        Area area = areaOf(block);
        long address =
                (area.mirror() != null ? area.mirror().address() : area.region().address()) + block.offset();
        if (area.mirror() != null) {
            area.region().copyToHost(block.offset(), address, block.size());
        }
        nextSequence++;
        held.incrementAndGet();
        area.blocks().tryAcquire();
        var received = new ReceivedBlock(block.header(), address, block.size(), area.transport(), () -> {
            held.decrementAndGet();
            reply(new Message.Credit(block.sequence()));
            area.blocks().release();
        });
        try {
            handler.accept(received);
        } catch (RuntimeException e) {
            LOG.error("The handler failed on a block from {}", connection, e);
            received.close();
        }
    }

    private Area areaOf(Message.Block block) {
        if (block.sequence() != nextSequence) {
            throw WireReader.malformed("block " + block.sequence() + " where " + nextSequence + " was due");
        }
        if (held.get() > options.slots()) {
            throw WireReader.malformed("a block without credit");
        }
        Area area = areas.get(block.area());
        if (area == null
                || block.offset() < 0
                || block.size() < 0
                || block.size() > area.region().size() - block.offset()) {
            throw new TransferException(Kind.OUT_OF_BOUNDS, "The peer announced a block outside its ring");
        }
        return area;
    }

    private void reply(Message message) {
        connection.sendNotification(message.encode());
    }
}
