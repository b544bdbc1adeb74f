package dev.baton.transfer.ucx;

import dev.baton.transfer.MemoryKind;
import dev.baton.transfer.TransferException;
import dev.baton.transfer.spi.Inbound;
import dev.baton.transfer.spi.RegionTable;
import dev.baton.transfer.ucx.binding.UcpWorker;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The target's half: it checks every piece against its own regions before a byte moves. */
final class UcxInbound implements Inbound, ProgressLoop.Side {
    private static final Logger LOG = LoggerFactory.getLogger(UcxInbound.class);

    private final UcpWorker worker;
    private final RegionTable regions;
    private final Set<RegionTable.Lease> leases = Collections.newSetFromMap(new IdentityHashMap<>());
    private final byte[] address;
    private final ProgressLoop loop;

    UcxInbound(UcpWorker worker, RegionTable regions, byte[] peerAddress) {
        this.worker = worker;
        this.regions = regions;
        try {
            address = worker.address();
            loop = ProgressLoop.start(worker, peerAddress, this);
        } catch (TransferException failure) {
            worker.close();
            throw failure;
        }
    }

    @Override
    public byte[] answer() {
        return address.clone();
    }

    @Override
    public void close() {
        loop.close();
    }

    @Override
    public boolean step() {
        return false;
    }

    @Override
    public void receive(long[] header, UcpWorker.Payload payload) {
        Frame frame = Frame.decode(header);
        boolean write = frame.type() == Frame.Type.WRITE;
        if (leases.size() >= Frame.WINDOW || payload.length() != (write ? frame.length() : 0)) {
            throw frame.unexpected();
        }
        switch (frame.type()) {
            case HELLO -> reply(frame, Frame.Type.DONE);
            case WRITE, READ -> serve(frame, write, payload);
            default -> throw frame.unexpected();
        }
    }

    @Override
    public void ended(TransferException reason) {
        LOG.debug("An incoming UCX link ended: {}", reason.reason());
        leases.forEach(RegionTable.Lease::close);
        leases.clear();
    }

    private void serve(Frame frame, boolean write, UcpWorker.Payload payload) {
        RegionTable.Lease lease = lease(frame);
        if (lease == null) {
            reply(frame, Frame.Type.REFUSED);
            return;
        }
        leases.add(lease);
        Runnable done = () -> {
            leases.remove(lease);
            lease.close();
            reply(frame, Frame.Type.DONE);
        };
        long at = lease.memory().address() + frame.offset();
        if (write) {
            payload.placeAt(at, done);
        } else {
            worker.send(frame.reply(Frame.Type.DATA).encode(), at, frame.length(), done);
        }
    }

    private RegionTable.@Nullable Lease lease(Frame frame) {
        RegionTable.Lease lease = regions.lease(frame.region());
        if (lease == null
                || (lease.memory().kind() == MemoryKind.HOST
                        && lease.memory().contains(frame.offset(), frame.length()))) {
            return lease;
        }
        lease.close();
        return null;
    }

    private void reply(Frame frame, Frame.Type type) {
        worker.send(frame.reply(type).encode(), 0, 0, () -> {});
    }
}
