package dev.baton.transfer.ucx;

import dev.baton.transfer.TransferException;
import dev.baton.transfer.TransferException.Kind;
import dev.baton.transfer.spi.Attachment;
import dev.baton.transfer.spi.Link;
import dev.baton.transfer.spi.Memory;
import dev.baton.transfer.spi.Operation;
import dev.baton.transfer.ucx.binding.UcpWorker;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The initiator's half. It has a worker to itself, so that closing it stops its traffic and nobody else's. */
final class UcxLink implements Link, ProgressLoop.Side {
    private static final Frame HELLO = new Frame(Frame.Type.HELLO, 0, 0, 0, 0);

    private final UcpWorker worker;
    private final Duration timeout;
    private final Consumer<List<String>> onLanes;
    private final Queue<Transfer> waiting = new ConcurrentLinkedQueue<>();
    private final CompletableFuture<List<String>> lanes = new CompletableFuture<>();
    private volatile @Nullable TransferException ending;
    private @Nullable ProgressLoop loop;

    // The loop's thread owns these.
    private final Map<Long, Transfer.Piece> inFlight = new HashMap<>();
    private long lastPiece;
    private boolean greeted;
    private boolean answered;

    /** @param onLanes told which transports UCX chose */
    UcxLink(UcpWorker worker, Duration timeout, Consumer<List<String>> onLanes) {
        this.worker = worker;
        this.timeout = timeout;
        this.onLanes = onLanes;
    }

    @Override
    public synchronized byte[] offer() {
        requireOpen();
        return worker.address();
    }

    @Override
    public void establish(byte[] answer) {
        synchronized (this) {
            requireOpen();
            loop = ProgressLoop.start(worker, answer, this);
        }
        try {
            onLanes.accept(lanes.get(timeout.toMillis(), TimeUnit.MILLISECONDS));
        } catch (ExecutionException failure) {
            throw TransferException.from(failure, Kind.LINK_FAILED);
        } catch (TimeoutException silent) {
            throw new TransferException(
                    Kind.LINK_FAILED,
                    "The peer did not answer over UCX within " + timeout.toMillis() + " ms",
                    "Check that UCX_TLS and UCX_NET_DEVICES leave both sides a way to each other.");
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
            throw new TransferException(Kind.CLOSED, "Interrupted while connecting over UCX");
        }
    }

    @Override
    public Attachment attach(Memory remote, byte[] key) {
        return () -> {};
    }

    @Override
    public CompletableFuture<Void> post(Operation operation) {
        var transfer = new Transfer(operation);
        waiting.add(transfer);
        TransferException reason = ending;
        if (reason == null) {
            worker.wake();
        } else {
            failWaiting(reason);
        }
        return transfer.future();
    }

    @Override
    public synchronized void close() {
        if (loop != null) {
            loop.close();
        } else {
            worker.close();
            ending = ProgressLoop.closedFailure();
        }
    }

    @Override
    public boolean step() {
        if (!greeted) {
            greeted = true;
            worker.send(HELLO.encode(), 0, 0, () -> {});
        }
        if (answered && !lanes.isDone()) {
            lanes.complete(worker.lanes());
        }
        boolean sent = false;
        for (Transfer next; inFlight.size() < Frame.WINDOW && (next = waiting.peek()) != null; ) {
            if (next.hasNext()) {
                send(next.next(++lastPiece));
                sent = true;
            } else {
                waiting.remove();
            }
        }
        return sent;
    }

    @Override
    public void receive(long[] header, UcpWorker.Payload payload) {
        Frame frame = Frame.decode(header);
        if (frame.equals(HELLO.reply(Frame.Type.DONE))) {
            answered = true;
            return;
        }
        Transfer.Piece piece = inFlight.get(frame.piece());
        if (piece == null) {
            throw frame.unexpected();
        }
        switch (frame.type()) {
            case DONE -> advance(piece);
            case REFUSED -> {
                piece.refuse();
                advance(piece);
            }
            case DATA -> {
                if (piece.request.type() != Frame.Type.READ || payload.length() != piece.request.length()) {
                    throw frame.unexpected();
                }
                payload.placeAt(piece.localAddress, () -> advance(piece));
            }
            default -> throw frame.unexpected();
        }
    }

    @Override
    public void ended(TransferException reason) {
        ending = reason;
        lanes.completeExceptionally(reason);
        inFlight.values().forEach(piece -> piece.transfer().future().completeExceptionally(reason));
        inFlight.clear();
        failWaiting(reason);
    }

    private void send(Transfer.Piece piece) {
        Frame request = piece.request;
        inFlight.put(request.piece(), piece);
        long payloadLength = request.type() == Frame.Type.WRITE ? request.length() : 0;
        worker.send(request.encode(), piece.localAddress, payloadLength, () -> advance(piece));
    }

    private void advance(Transfer.Piece piece) {
        if (piece.advance()) {
            inFlight.remove(piece.request.piece());
        }
    }

    private void failWaiting(TransferException reason) {
        for (Transfer next; (next = waiting.poll()) != null; ) {
            next.future().completeExceptionally(reason);
        }
    }

    private void requireOpen() {
        TransferException reason = ending;
        if (reason != null) {
            throw reason;
        }
    }
}
