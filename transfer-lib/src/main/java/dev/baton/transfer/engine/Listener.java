package dev.baton.transfer.engine;

import dev.baton.transfer.TransferException;
import dev.baton.transfer.Transport;
import dev.baton.transfer.lifetime.Threads;
import dev.baton.transfer.tcp.TcpBackend;
import dev.baton.transfer.wire.ControlConnection;
import dev.baton.transfer.wire.ServerPort;
import dev.baton.transfer.wire.Sockets;
import dev.baton.transfer.wire.WireReader;
import java.io.IOException;
import java.net.SocketAddress;
import java.nio.channels.SocketChannel;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** An open port through which peers that know the token reach this engine's regions. */
public final class Listener implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Listener.class);
    /** Further sockets wait in the kernel's backlog. */
    private static final int MAX_HANDSHAKES = 64;
    /** Keeps a failing accept, as when descriptors run out, from spinning. */
    private static final long ACCEPT_PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(200);

    private final EngineParts engine;
    private final BiConsumer<Connection, byte[]> handler;
    private final Consumer<Listener> onClose;
    private final ServerPort port;
    private final Connections connections;
    private final Semaphore handshakes = new Semaphore(MAX_HANDSHAKES);
    private final Thread acceptor = Threads.create("accept", this::acceptLoop);

    Listener(EngineParts engine, BiConsumer<Connection, byte[]> handler, Consumer<Listener> onClose) {
        this.engine = engine;
        this.handler = handler;
        this.onClose = onClose;
        port = ServerPort.bind(engine.config());
        connections = new Connections(engine.config().peerTimeout());
    }

    /** What peers pass to {@link TransferEngine#connect}: the advertised host and the port. */
    public String address() {
        return port.advertised().toString();
    }

    /** Also closes the connections that it accepted. */
    @Override
    public void close() {
        Sockets.close(port.socket());
        acceptor.interrupt();
        Threads.join(acceptor);
        connections.close();
        onClose.accept(this);
    }

    void start() {
        acceptor.start();
    }

    private void acceptLoop() {
        while (port.socket().isOpen()) {
            try {
                handshakes.acquire();
                SocketChannel socket = port.socket().accept();
                Threads.create("handshake", () -> admit(socket)).start();
            } catch (InterruptedException e) {
                return;
            } catch (IOException e) {
                handshakes.release();
                if (port.socket().isOpen()) {
                    LOG.warn("Cannot accept a connection at {}: {}", address(), e.getMessage());
                    LockSupport.parkNanos(ACCEPT_PAUSE_NANOS);
                }
            }
        }
    }

    private void admit(SocketChannel socket) {
        SocketAddress from = socket.socket().getRemoteSocketAddress();
        try {
            connections
                    .greet(socket, () -> greet(socket))
                    .ifPresent(control -> connections.add(new IncomingPeer(engine, control, handler)));
        } catch (TransferException e) {
            LOG.warn("Refused a connection from {}: {}", from, e.getMessage());
        } catch (IOException e) {
            LOG.debug("A connection from {} ended during its handshake: {}", from, e.toString());
        } finally {
            handshakes.release();
        }
    }

    /** Empty for a socket that now belongs to the TCP backend. */
    private Optional<ControlConnection> greet(SocketChannel socket) throws IOException {
        if (Sockets.answer(socket) == Sockets.Purpose.CONTROL) {
            return Optional.of(engine.handshake()
                    .asListener(socket, engine.identity(port.advertised().port())));
        }
        if (!(engine.backends().find(Transport.TCP) instanceof TcpBackend tcp)) {
            throw WireReader.malformed("a TCP lane, although that transport is not open");
        }
        tcp.adopt(socket);
        return Optional.empty();
    }
}
