package dev.baton.transfer.engine;

import dev.baton.transfer.TransferException;
import dev.baton.transfer.TransferException.Kind;
import dev.baton.transfer.lifetime.Threads;
import dev.baton.transfer.wire.ControlConnection;
import dev.baton.transfer.wire.HostPort;
import dev.baton.transfer.wire.Sockets;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.channels.SocketChannel;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/** Makes an engine's outgoing connections, each on a thread of its own so that a dead host delays no other. */
final class Dialer {
    private final EngineParts engine;
    private final Connections connections;

    Dialer(EngineParts engine) {
        this.engine = engine;
        connections = new Connections(engine.config().peerTimeout());
    }

    CompletableFuture<Peer> connect(String address, Consumer<byte[]> handler) {
        var result = new CompletableFuture<Peer>();
        Threads.create("dial", () -> dial(address, handler, result)).start();
        return result;
    }

    void close() {
        connections.close();
    }

    private void dial(String address, Consumer<byte[]> handler, CompletableFuture<Peer> result) {
        try {
            var peer = new Peer(engine, reach(HostPort.parse(address)), handler);
            connections.add(peer);
            engine.events().execute(() -> {
                if (!result.complete(peer)) {
                    peer.beginClose();
                }
            });
        } catch (IOException e) {
            fail(
                    result,
                    new TransferException(
                            Kind.PEER_LOST,
                            "Cannot connect to " + address + ": " + (e.getMessage() != null ? e.getMessage() : e),
                            "Check that the peer runs, and that its advertised address is reachable from here.",
                            e));
        } catch (RuntimeException e) {
            fail(result, TransferException.from(e, Kind.PEER_LOST));
        }
    }

    private void fail(CompletableFuture<Peer> result, TransferException failure) {
        engine.events().execute(() -> result.completeExceptionally(failure));
    }

    /** A name may have an address of each family, and the peer may listen on only one. */
    private ControlConnection reach(HostPort target) throws IOException {
        IOException failure = new IOException("no address");
        for (InetAddress address : InetAddress.getAllByName(target.host())) {
            SocketChannel socket = SocketChannel.open();
            try {
                return connections.greet(socket, () -> {
                    var to = new InetSocketAddress(address, target.port());
                    Sockets.dial(
                            socket, to, Sockets.Purpose.CONTROL, engine.config().peerTimeout());
                    return engine.handshake()
                            .asDialer(socket, engine.identity(socket.socket().getLocalPort()));
                });
            } catch (IOException e) {
                failure = e;
            }
        }
        throw failure;
    }
}
