package dev.baton.transfer.tcp;

import dev.baton.transfer.MemoryKind;
import dev.baton.transfer.TransferException;
import dev.baton.transfer.binding.HostMemory;
import dev.baton.transfer.lifetime.Threads;
import dev.baton.transfer.spi.Allocation;
import dev.baton.transfer.spi.Memory;
import dev.baton.transfer.spi.Operation.Direction;
import dev.baton.transfer.spi.RegionTable;
import dev.baton.transfer.wire.Sockets;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The target's end of a lane: one thread that checks each request and moves its bytes between socket and region. */
final class LaneServer {
    private static final Logger LOG = LoggerFactory.getLogger(LaneServer.class);

    private final RegionTable regions;
    private @Nullable SocketChannel lane;
    private @Nullable Thread server;
    private boolean closed;

    LaneServer(RegionTable regions) {
        this.regions = regions;
    }

    synchronized void serve(SocketChannel socket) {
        if (closed) {
            Sockets.close(socket);
            return;
        }
        lane = socket;
        server = Threads.create("tcp-serve", () -> serveLoop(socket));
        server.start();
    }

    synchronized void close() {
        closed = true;
        if (lane != null && server != null) {
            Sockets.close(lane);
            Threads.join(server);
        }
    }

    private void serveLoop(SocketChannel socket) {
        try (socket;
                Allocation scratch = HostMemory.allocate(LaneRequest.MAX_BYTES)) {
            ByteBuffer buffer = HostMemory.view(scratch.address(), LaneRequest.MAX_BYTES);
            while (true) {
                serveOne(socket, buffer);
            }
        } catch (IOException | TransferException e) {
            LOG.debug("A TCP lane ended: {}", e.toString());
        }
    }

    private void serveOne(SocketChannel socket, ByteBuffer buffer) throws IOException {
        // Every request has a first range, so a plain write takes one read for its head.
        Sockets.read(socket, buffer.clear().limit(LaneRequest.HEAD_BYTES + LaneRequest.RANGE_BYTES));
        LaneRequest request = LaneRequest.decode(buffer);
        Sockets.read(socket, buffer.limit(LaneRequest.HEAD_BYTES + request.ranges() * LaneRequest.RANGE_BYTES));
        try (RegionTable.Lease lease = regions.lease(request.region())) {
            if (lease == null || !fits(request, buffer, lease.memory())) {
                refuse(socket, request, buffer);
            } else if (request.direction() == Direction.WRITE) {
                Sockets.read(socket, ranges(new Pieces(lease.memory()), request, buffer));
                Sockets.write(socket, status(buffer, LaneRequest.DONE));
            } else {
                Pieces pieces = new Pieces(lease.memory()).after(status(buffer.duplicate(), LaneRequest.DONE));
                Sockets.write(socket, ranges(pieces, request, buffer));
            }
        }
    }

    private static boolean fits(LaneRequest request, ByteBuffer buffer, Memory memory) {
        for (int i = 0; i < request.ranges(); i++) {
            if (!memory.contains(LaneRequest.offset(buffer, i), LaneRequest.length(buffer, i))) {
                return false;
            }
        }
        return memory.kind() == MemoryKind.HOST;
    }

    private static ByteBuffer[] ranges(Pieces pieces, LaneRequest request, ByteBuffer buffer) {
        for (int i = 0; i < request.ranges(); i++) {
            pieces.add(LaneRequest.offset(buffer, i), LaneRequest.length(buffer, i));
        }
        return pieces.finish();
    }

    /** Discards a refused write's bytes, so that the lane's other operations go on. */
    private static void refuse(SocketChannel socket, LaneRequest request, ByteBuffer buffer) throws IOException {
        long left = 0;
        for (int i = 0; request.direction() == Direction.WRITE && i < request.ranges(); i++) {
            long length = LaneRequest.length(buffer, i);
            left += length;
            if (length < 0 || left < 0) {
                throw new IOException("a write of impossible length");
            }
        }
        for (; left > 0; left -= buffer.limit()) {
            Sockets.read(socket, buffer.clear().limit((int) Math.min(left, buffer.capacity())));
        }
        Sockets.write(socket, status(buffer, LaneRequest.REFUSED));
    }

    /** Overwrites only the request's first field, which has been decoded. */
    private static ByteBuffer status(ByteBuffer buffer, int status) {
        return buffer.clear().putInt(status).flip();
    }
}
