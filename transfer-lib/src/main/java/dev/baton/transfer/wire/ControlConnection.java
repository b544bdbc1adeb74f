package dev.baton.transfer.wire;

import dev.baton.transfer.TransferException;
import dev.baton.transfer.TransferException.Kind;
import dev.baton.transfer.lifetime.Threads;
import dev.baton.transfer.spi.PeerInfo;
import dev.baton.transfer.wire.Frame.Refusal;
import dev.baton.transfer.wire.Frame.Reply;
import java.io.EOFException;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.SocketTimeoutException;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** An authenticated connection with one reading and one writing thread, so that no caller ever waits for the peer. */
public final class ControlConnection {
    /** A peer that leaves this much unread is dropped. */
    private static final long MAX_QUEUED_BYTES = 32L << 20;

    private static final int PINGS_PER_TIMEOUT = 8;
    private static final long MIN_PING_MILLIS = 10;
    /** A live peer may need one timeout for each of a few blocking steps before it can answer. */
    private static final int TIMEOUTS_PER_REQUEST = 4;
    /** How long closing waits for the peer to take the last frames. */
    private static final long LINGER_MILLIS = 2000;

    private static final byte[] END = new byte[0];

    private final SocketChannel socket;
    private final FrameStream frames;
    private final PeerInfo peer;
    private final String name;
    private final long timeoutMillis;
    private final long pingNanos;
    private final BlockingQueue<byte[]> outgoing = new LinkedBlockingQueue<>();
    private final AtomicLong queuedBytes = new AtomicLong();
    private final AtomicLong lastCall = new AtomicLong();
    private final Map<Long, CompletableFuture<Reply>> calls = new ConcurrentHashMap<>();
    private final AtomicReference<@Nullable TransferException> failure = new AtomicReference<>();
    private final CompletableFuture<TransferException> ended = new CompletableFuture<>();

    ControlConnection(SocketChannel socket, FrameStream frames, Identity peer, Duration timeout) throws IOException {
        this.socket = socket;
        this.frames = frames;
        this.peer = peer.at((InetSocketAddress) socket.getRemoteAddress());
        this.name = HostPort.of(this.peer.address()).toString();
        this.timeoutMillis = timeout.toMillis();
        long pingMillis = Math.min(timeoutMillis, peer.timeoutMillis()) / PINGS_PER_TIMEOUT;
        this.pingNanos = TimeUnit.MILLISECONDS.toNanos(Math.max(MIN_PING_MILLIS, pingMillis));
    }

    /**
     * Starts both threads.
     *
     * @param handler gets every frame but replies, pings included, on the reading thread; throwing ends the connection
     * @param release is awaited before the socket closes, which the peer takes as leave to free what we pointed at
     */
    public void start(Consumer<Frame> handler, Function<TransferException, CompletableFuture<?>> release) {
        Thread writer = Threads.create("control-out", this::writeLoop);
        writer.start();
        Runnable reader = () -> {
            TransferException cause = stop(readLoop(handler));
            release.apply(cause).join();
            Sockets.close(socket);
            writer.interrupt();
            Threads.join(writer);
            ended.complete(cause);
        };
        Threads.create("control-in", reader).start();
    }

    public PeerInfo peer() {
        return peer;
    }

    /** Why this connection has ended or is ending; null while it is open. */
    public @Nullable TransferException failure() {
        return failure.get();
    }

    /** Completes when all is released, the socket is closed, and the handler will not be called again. */
    public CompletableFuture<TransferException> ended() {
        return ended;
    }

    /** Queues a frame. Once the connection is ending, it is dropped. */
    public void send(Frame frame) {
        if (failure() != null) {
            return;
        }
        byte[] encoded = frame.encode();
        if (queuedBytes.addAndGet(encoded.length) > MAX_QUEUED_BYTES) {
            abort(new TransferException(Kind.EXHAUSTED, name + " has left " + MAX_QUEUED_BYTES + " bytes unread"));
        } else {
            outgoing.add(encoded);
        }
    }

    public long nextCall() {
        return lastCall.incrementAndGet();
    }

    /** Sends a request that carries {@code call}. A peer that never answers loses the connection. */
    public <R extends Reply> CompletableFuture<R> request(long call, Frame request, Class<R> type) {
        var reply = new CompletableFuture<Reply>();
        calls.put(call, reply);
        send(request);
        TransferException cause = failure();
        if (cause != null) {
            reply.completeExceptionally(cause);
        }
        reply.handle((answer, error) -> calls.remove(call))
                .orTimeout(timeoutMillis * TIMEOUTS_PER_REQUEST, TimeUnit.MILLISECONDS)
                .whenComplete((answered, late) -> {
                    if (late != null) {
                        abort(lost("did not answer a request in time"));
                    }
                });
        return reply.thenApply(answer -> {
            if (answer instanceof Refusal refusal) {
                throw refusal.toException();
            }
            if (!type.isInstance(answer)) {
                throw WireReader.malformed("another reply in place of " + type.getSimpleName());
            }
            return type.cast(answer);
        });
    }

    /** Fails every request and takes no more frames, but leaves the socket open. The first cause stands. */
    public TransferException stop(TransferException cause) {
        TransferException earlier = failure.compareAndExchange(null, cause);
        TransferException first = earlier != null ? earlier : cause;
        calls.values().forEach(reply -> reply.completeExceptionally(first));
        return first;
    }

    /** After {@link #stop}: delivers what is queued, then closes. */
    public void finish() {
        outgoing.add(END);
        ended.copy()
                .orTimeout(LINGER_MILLIS, TimeUnit.MILLISECONDS)
                .whenComplete((cause, late) -> Sockets.close(socket));
    }

    @Override
    public String toString() {
        return name;
    }

    private void abort(TransferException cause) {
        stop(cause);
        Sockets.close(socket);
    }

    /** Returns why it ended. */
    private TransferException readLoop(Consumer<Frame> handler) {
        try {
            while (true) {
                dispatch(frames.read(), handler);
            }
        } catch (SocketTimeoutException e) {
            return lost("was silent for " + timeoutMillis + " ms");
        } catch (EOFException e) {
            return lost("closed the connection");
        } catch (IOException e) {
            return lost("broke the connection (" + e.getMessage() + ")");
        } catch (RuntimeException e) {
            return TransferException.from(e, Kind.PROTOCOL);
        }
    }

    private void dispatch(Frame frame, Consumer<Frame> handler) {
        if (frame instanceof Reply reply) {
            CompletableFuture<Reply> waiting = calls.get(reply.call());
            if (waiting != null) {
                waiting.complete(reply);
            }
        } else if (failure() == null) {
            handler.accept(frame);
        }
    }

    private void writeLoop() {
        byte[] ping = new Frame.Ping().encode();
        long nextPing = System.nanoTime() + pingNanos;
        try {
            while (true) {
                byte[] next = outgoing.poll(nextPing - System.nanoTime(), TimeUnit.NANOSECONDS);
                if (next == END) {
                    frames.flush();
                    socket.shutdownOutput();
                    return;
                }
                if (next != null) {
                    queuedBytes.addAndGet(-next.length);
                    frames.write(next);
                }
                // Also when busy: the peer checks its links at each ping.
                if (System.nanoTime() - nextPing >= 0) {
                    frames.write(ping);
                    nextPing = System.nanoTime() + pingNanos;
                }
                if (outgoing.isEmpty()) {
                    frames.flush();
                }
            }
        } catch (IOException | InterruptedException e) {
            // The reader meets the same fault after the peer's last frames, and it reports the cause.
        }
    }

    private TransferException lost(String how) {
        return new TransferException(Kind.PEER_LOST, "The peer at " + name + " " + how);
    }
}
