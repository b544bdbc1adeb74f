package dev.baton.transfer.engine;

import dev.baton.transfer.TransferException;
import dev.baton.transfer.TransferException.Kind;
import dev.baton.transfer.wire.ControlConnection;
import dev.baton.transfer.wire.Frame;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Either end of an authenticated connection between two engines. Once closed it stays closed. Thread-safe. */
public abstract sealed class Connection implements AutoCloseable permits Peer, IncomingPeer {
    public static final int MAX_NOTIFICATION_BYTES = 64 * 1024;

    private static final Logger LOG = LoggerFactory.getLogger(Connection.class);
    /** Beyond this many notifications that the handler has yet to see, the socket is not read. */
    private static final int MAX_UNHANDLED = 1024;

    final EngineParts engine;
    final ControlConnection control;
    private final BiConsumer<Connection, byte[]> handler;
    private final Semaphore unhandled = new Semaphore(MAX_UNHANDLED);

    Connection(EngineParts engine, ControlConnection control, BiConsumer<Connection, byte[]> handler) {
        this.engine = engine;
        this.control = control;
        this.handler = handler;
    }

    /** Identifies one start of the peer's engine. */
    public final long incarnation() {
        return control.peer().incarnation();
    }

    /** Queues a message for the peer's handler. Messages arrive once and in order, unless the connection ends first. */
    public final void sendNotification(byte[] message) {
        control.send(new Frame.Notification(checked(message)));
    }

    public final boolean isOpen() {
        return control.failure() == null;
    }

    /** Completes with the cause when the connection has ended, after its last notification has been handled. */
    public final CompletableFuture<TransferException> closed() {
        return control.ended().thenApplyAsync(cause -> cause, engine.events());
    }

    /** Fails transfers in flight, delivers queued notifications, and returns when all is released. */
    @Override
    public final void close() {
        beginClose().join();
    }

    @Override
    public final String toString() {
        return control.toString();
    }

    /** Handles a frame on the reading thread, without blocking. */
    abstract void onFrame(Frame frame);

    /** Closes the links. May be called more than once, and never fails. */
    abstract CompletableFuture<?> releaseLinks(TransferException cause);

    final void start() {
        control.start(
                frame -> {
                    if (frame instanceof Frame.Notification notification) {
                        deliver(notification.message());
                    } else {
                        onFrame(frame);
                    }
                },
                this::releaseLinks);
    }

    /** The links go first, since the peer takes the end of the socket as leave to free what they point at. */
    final CompletableFuture<?> beginClose() {
        TransferException cause = control.stop(new TransferException(Kind.CLOSED, "The connection was closed here"));
        releaseLinks(cause).thenRun(control::finish);
        return control.ended();
    }

    static byte[] checked(byte[] message) {
        if (message.length > MAX_NOTIFICATION_BYTES) {
            throw new TransferException(
                    Kind.EXHAUSTED,
                    "A notification holds at most " + MAX_NOTIFICATION_BYTES + " bytes, not " + message.length,
                    "Write the data to a region instead.");
        }
        return message;
    }

    private void deliver(byte[] message) {
        try {
            if (!unhandled.tryAcquire(engine.config().peerTimeout().toMillis(), TimeUnit.MILLISECONDS)) {
                throw new TransferException(
                        Kind.EXHAUSTED, MAX_UNHANDLED + " notifications are waiting", "Do not block in the handler.");
            }
        } catch (InterruptedException e) {
            throw new TransferException(Kind.CLOSED, "The connection's thread was interrupted", "", e);
        }
        engine.events().execute(() -> {
            unhandled.release();
            try {
                handler.accept(this, message);
            } catch (RuntimeException e) {
                LOG.error("The handler failed on a notification from {}", this, e);
            }
        });
    }
}
