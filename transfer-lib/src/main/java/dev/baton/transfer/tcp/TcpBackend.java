package dev.baton.transfer.tcp;

import dev.baton.transfer.spi.Backend;
import dev.baton.transfer.spi.BackendContext;
import dev.baton.transfer.spi.Inbound;
import dev.baton.transfer.spi.Link;
import dev.baton.transfer.spi.Memory;
import dev.baton.transfer.spi.PeerInfo;
import dev.baton.transfer.spi.Registration;
import dev.baton.transfer.spi.Route;
import dev.baton.transfer.wire.Sockets;
import dev.baton.transfer.wire.WireReader;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;

/**
 * A link's lanes are lasting sockets to the engine's own port. Each is admitted by a random ticket, good for one
 * use, that was handed out over the authenticated control connection.
 */
public final class TcpBackend implements Backend {
    private final BackendContext context;
    private final Map<UUID, LaneServer> expected = new ConcurrentHashMap<>();

    public TcpBackend(BackendContext context) {
        this.context = context;
    }

    /** Takes over an accepted socket whose preamble announced a lane. */
    public void adopt(SocketChannel socket) throws IOException {
        ByteBuffer ticket = ByteBuffer.allocate(TcpLink.TICKET_BYTES);
        Sockets.read(socket, ticket);
        LaneServer server = expected.remove(new UUID(ticket.getLong(0), ticket.getLong(Long.BYTES)));
        if (server == null) {
            throw WireReader.malformed("a ticket that was not issued or is spent");
        }
        server.serve(socket);
    }

    @Override
    public List<String> describe() {
        return List.of("host memory, any node");
    }

    @Override
    public boolean canHandle(Route route) {
        return route.hostOnly();
    }

    @Override
    public Registration register(Memory memory) {
        return Registration.NONE;
    }

    @Override
    public Link connect(PeerInfo peer) {
        return new TcpLink(peer.address(), context.config().peerTimeout());
    }

    @Override
    public Inbound accept(PeerInfo peer, byte[] offer) {
        var servers = new HashMap<UUID, LaneServer>();
        ByteBuffer tickets = ByteBuffer.allocate(TcpLink.LANES * TcpLink.TICKET_BYTES);
        while (tickets.hasRemaining()) {
            UUID ticket = UUID.randomUUID();
            tickets.putLong(ticket.getMostSignificantBits()).putLong(ticket.getLeastSignificantBits());
            servers.put(ticket, new LaneServer(context.regions()));
        }
        expected.putAll(servers);
        return new Inbound() {
            @Override
            public byte[] answer() {
                return tickets.array();
            }

            @Override
            public void close() {
                servers.keySet().forEach(expected::remove);
                servers.values().forEach(LaneServer::close);
            }
        };
    }

    @Override
    public void close() {}
}
