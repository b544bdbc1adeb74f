package dev.baton.transfer.engine;

import dev.baton.transfer.TransferException;
import dev.baton.transfer.TransferException.Kind;
import dev.baton.transfer.wire.Sockets;
import java.io.IOException;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** The connections that a listener or an engine must close with itself, and the sockets on their way to being one. */
final class Connections {
    static final int MAX_CONNECTIONS = 1024;

    /** A blocking exchange on a new socket. */
    interface Greeting<T> {
        T run() throws IOException;
    }

    private final Duration timeout;
    private final Set<SocketChannel> greeting = new HashSet<>();
    private final Set<Connection> open = new HashSet<>();
    private boolean closed;

    Connections(Duration timeout) {
        this.timeout = timeout;
    }

    /** Closes the socket if the exchange fails, or outlasts the timeout however slowly its bytes drip in. */
    <T> T greet(SocketChannel socket, Greeting<T> exchange) throws IOException {
        var finished = new CompletableFuture<Boolean>();
        finished.completeOnTimeout(false, timeout.toMillis(), TimeUnit.MILLISECONDS)
                .thenAccept(succeeded -> settle(socket, succeeded));
        try {
            synchronized (this) {
                checkRoom();
                greeting.add(socket);
            }
            T result = exchange.run();
            finished.complete(true);
            return result;
        } catch (IOException e) {
            throw finished.isDone() ? new IOException("no handshake within " + timeout.toMillis() + " ms", e) : e;
        } finally {
            finished.complete(false);
        }
    }

    /** Starts the connection. One that comes too late is closed at once. */
    void add(Connection connection) {
        boolean late;
        synchronized (this) {
            late = closed;
            open.add(connection);
        }
        connection.control.ended().thenRun(() -> remove(connection));
        connection.start();
        if (late) {
            connection.beginClose();
        }
    }

    /** Closes them all at the same time, and waits. */
    void close() {
        List<Connection> connections;
        synchronized (this) {
            closed = true;
            greeting.forEach(Sockets::close);
            connections = List.copyOf(open);
        }
        connections.stream().map(Connection::beginClose).toList().forEach(CompletableFuture::join);
    }

    private void checkRoom() {
        if (closed) {
            throw new TransferException(Kind.CLOSED, "The engine or listener is closed");
        }
        if (open.size() + greeting.size() >= MAX_CONNECTIONS) {
            throw new TransferException(Kind.EXHAUSTED, MAX_CONNECTIONS + " connections are open", "Close some.");
        }
    }

    private synchronized void settle(SocketChannel socket, boolean succeeded) {
        greeting.remove(socket);
        if (!succeeded) {
            Sockets.close(socket);
        }
    }

    private synchronized void remove(Connection connection) {
        open.remove(connection);
    }
}
