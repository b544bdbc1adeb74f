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
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Each link is one lasting socket, its lane, to the engine's own port. The lane is admitted by a random ticket, good
 * for one use, that was handed out over the authenticated control connection.
 */
public final class TcpBackend implements Backend {
    private static final int TICKET_BYTES = 16;

    private final BackendContext context;
    private final Map<UUID, TcpInbound> expected = new ConcurrentHashMap<>();

    public TcpBackend(BackendContext context) {
        this.context = context;
    }

    /** Takes over an accepted socket whose preamble announced a lane. */
    public void adopt(SocketChannel socket) throws IOException {
        ByteBuffer ticket = ByteBuffer.allocate(TICKET_BYTES);
        Sockets.read(socket, ticket);
        TcpInbound inbound = expected.remove(new UUID(ticket.getLong(0), ticket.getLong(Long.BYTES)));
        if (inbound == null) {
            throw WireReader.malformed("a ticket that was not issued or is spent");
        }
        inbound.serve(socket);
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
        UUID ticket = UUID.randomUUID();
        byte[] answer = ByteBuffer.allocate(TICKET_BYTES)
                .putLong(ticket.getMostSignificantBits())
                .putLong(ticket.getLeastSignificantBits())
                .array();
        var inbound = new TcpInbound(context.regions(), answer, () -> expected.remove(ticket));
        expected.put(ticket, inbound);
        return inbound;
    }

    @Override
    public void close() {}
}
