package dev.baton.transfer.wire;

import dev.baton.transfer.Transport;
import dev.baton.transfer.spi.PeerInfo;
import java.net.InetSocketAddress;
import java.util.EnumMap;
import java.util.Map;

/** What an engine says of itself in its {@link Frame.Hello}. */
public record Identity(
        long incarnation, String node, int rdmaPort, long timeoutMillis, Map<Transport, byte[]> advertisements) {

    public PeerInfo at(InetSocketAddress address) {
        return new PeerInfo(incarnation, node, address, rdmaPort, advertisements);
    }

    byte[] encode() {
        var out = new WireWriter().putLong(incarnation).putText(node).putInt(rdmaPort);
        out.putLong(timeoutMillis).putInt(advertisements.size());
        advertisements.forEach((transport, bytes) -> out.putEnum(transport).putBytes(bytes));
        return out.toBytes();
    }

    static Identity decode(byte[] bytes) {
        var in = new WireReader(bytes);
        return in.whole(new Identity(in.getLong(), in.getText(), in.getInt(), in.getLong(), advertisements(in)));
    }

    /** Passes over transports that it does not know, so that a later version may add one. */
    private static Map<Transport, byte[]> advertisements(WireReader in) {
        var known = new EnumMap<Transport, byte[]>(Transport.class);
        for (int left = in.getInt(); left > 0; left--) {
            String name = in.getText();
            byte[] advertisement = in.getBytes();
            for (Transport transport : Transport.values()) {
                if (transport.name().equals(name)) {
                    known.put(transport, advertisement);
                }
            }
        }
        return known;
    }
}
