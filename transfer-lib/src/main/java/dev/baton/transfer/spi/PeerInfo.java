package dev.baton.transfer.spi;

import dev.baton.transfer.TransferConfig;
import dev.baton.transfer.Transport;
import java.net.InetSocketAddress;
import java.util.Map;

/**
 * What an authenticated peer said of itself.
 *
 * @param incarnation new at every start of its engine
 * @param node its kernel's boot id: a different one proves another node, an equal one proves nothing
 * @param address the far end of the control connection
 * @param rdmaPort the port at which it takes RDMA handshakes; 0 for none, or {@link TransferConfig#RDMA_SENTINEL_PORT}
 * @param advertisements one entry for each backend that it has open
 */
public record PeerInfo(
        long incarnation, String node, InetSocketAddress address, int rdmaPort, Map<Transport, byte[]> advertisements) {

    /** False for RDMA when the peer advertises the sentinel port. */
    public boolean offers(Transport transport) {
        return advertisements.containsKey(transport)
                && !(transport == Transport.RDMA && rdmaPort == TransferConfig.RDMA_SENTINEL_PORT);
    }

    public byte[] advertisement(Transport transport) {
        return advertisements.getOrDefault(transport, new byte[0]);
    }
}
