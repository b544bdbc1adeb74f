package dev.baton.transfer.tcp;

import dev.baton.transfer.TransferException;
import dev.baton.transfer.TransferException.Kind;
import dev.baton.transfer.binding.HostMemory;
import dev.baton.transfer.lifetime.Threads;
import dev.baton.transfer.spi.Allocation;
import dev.baton.transfer.spi.Operation;
import dev.baton.transfer.spi.Operation.Direction;
import dev.baton.transfer.spi.Operation.Range;
import dev.baton.transfer.wire.Sockets;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.Queue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** The initiator's end of a lane. One thread sends requests back to back, and another takes their answers in order. */
final class Lane {
    private record Posted(Operation operation, long bytes, CompletableFuture<Void> done) {}

    private final InetSocketAddress address;
    private final Duration timeout;
    private final SocketChannel socket;
    private final BlockingQueue<Posted> unsent = new LinkedBlockingQueue<>();
    private final Queue<Posted> unanswered = new ConcurrentLinkedQueue<>();
    private final AtomicLong backlog = new AtomicLong();
    private final Thread sender = Threads.create("tcp-send", this::sendLoop);
    private final Thread receiver = Threads.create("tcp-receive", this::receiveLoop);
    private @Nullable TransferException failure;

    Lane(InetSocketAddress address, Duration timeout) {
        this.address = address;
        this.timeout = timeout;
        try {
            socket = SocketChannel.open();
        } catch (IOException e) {
            throw failed(e);
        }
    }

    void dial(ByteBuffer ticket) {
        try {
            Sockets.dial(socket, address, Sockets.Purpose.LANE, timeout);
            Sockets.write(socket, ticket);
        } catch (IOException e) {
            throw failed(e);
        }
        sender.start();
        receiver.start();
    }

    /** The bytes of the operations that have not been answered. */
    long backlog() {
        return backlog.get();
    }

    synchronized CompletableFuture<Void> post(Operation operation) {
        if (failure != null) {
            return CompletableFuture.failedFuture(failure);
        }
        long bytes = 0;
        for (Range range : operation.ranges()) {
            bytes += range.length();
        }
        backlog.addAndGet(bytes);
        var posted = new Posted(operation, bytes, new CompletableFuture<>());
        unanswered.add(posted);
        unsent.add(posted);
        return posted.done();
    }

    void close() {
        Sockets.close(socket);
        Threads.join(receiver);
    }

    private void sendLoop() {
        try (socket;
                Allocation scratch = HostMemory.allocate(LaneRequest.MAX_BYTES)) {
            ByteBuffer buffer = HostMemory.view(scratch.address(), LaneRequest.MAX_BYTES);
            while (true) {
                Operation operation = unsent.take().operation();
                ByteBuffer request = LaneRequest.encode(operation, buffer);
                if (operation.direction() == Direction.WRITE) {
                    Sockets.write(socket, localRanges(new Pieces(operation.local()).after(request), operation));
                } else {
                    Sockets.write(socket, request);
                }
            }
        } catch (IOException | InterruptedException e) {
            // The socket is closed now, so the receiver wakes and fails what is in flight.
        }
    }

    private void receiveLoop() {
        TransferException cause;
        try {
            ByteBuffer status = ByteBuffer.allocate(Integer.BYTES);
            while (true) {
                Sockets.read(socket, status.clear());
                finishOldest(status.getInt(0));
            }
        } catch (IOException | RuntimeException e) {
            cause = failed(e);
        }
        Sockets.close(socket);
        sender.interrupt();
        Threads.join(sender);
        synchronized (this) {
            failure = cause;
        }
        for (Posted posted = unanswered.poll(); posted != null; posted = unanswered.poll()) {
            posted.done().completeExceptionally(cause);
        }
    }

    private void finishOldest(int status) throws IOException {
        Posted oldest = unanswered.peek();
        if (oldest == null || (status != LaneRequest.DONE && status != LaneRequest.REFUSED)) {
            throw new IOException("an answer that fits no request");
        }
        Operation operation = oldest.operation();
        if (status == LaneRequest.DONE && operation.direction() == Direction.READ) {
            Sockets.read(socket, localRanges(new Pieces(operation.local()), operation));
        }
        unanswered.remove();
        backlog.addAndGet(-oldest.bytes());
        if (status == LaneRequest.DONE) {
            oldest.done().complete(null);
        } else {
            oldest.done()
                    .completeExceptionally(new TransferException(
                            Kind.OUT_OF_BOUNDS, "The peer refused a range outside its registered regions"));
        }
    }

    private static ByteBuffer[] localRanges(Pieces pieces, Operation operation) {
        for (Range range : operation.ranges()) {
            pieces.add(range.localOffset(), range.length());
        }
        return pieces.finish();
    }

    private static TransferException failed(Exception cause) {
        return new TransferException(Kind.LINK_FAILED, "The TCP lane broke: " + cause, "", cause);
    }
}
