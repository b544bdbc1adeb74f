package dev.baton.transfer.rdma;

import dev.baton.transfer.TransferException;
import dev.baton.transfer.TransferException.Kind;
import dev.baton.transfer.rdma.binding.Gid;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/**
 * One end of a queue pair, as told to the other. An offer or answer is a version byte and then, big-endian, for each:
 *
 * <pre>
 * lane u8 | nic u8 | GID type u8 | GID 16 bytes | LID u16 | MTU u16 | queue pair u32 | sequence u32 |
 * longest message u32 | responder depth u8
 * </pre>
 *
 * @param lane its position in the offer; an answer leaves out the lanes that the target cannot serve
 * @param nic the index of its device, which selects the remote keys to use
 * @param sequence the number of the first packet that it sends
 * @param responderDepth 0 if it serves no READ
 */
record Endpoint(
        int lane, int nic, Gid gid, int lid, int mtu, int queuePair, int sequence, int maxMessage, int responderDepth) {
    /** Queue pairs on one link. */
    static final int MAX_LANES = 64;

    private static final byte VERSION = 1;
    private static final int BYTES = 36;
    private static final List<Integer> MTUS = List.of(256, 512, 1024, 2048, 4096);
    private static final List<Gid.Type> TYPES = List.of(Gid.Type.INFINIBAND, Gid.Type.ROCE_V1, Gid.Type.ROCE_V2);

    static byte[] encode(List<Endpoint> endpoints) {
        ByteBuffer out = ByteBuffer.allocate(1 + endpoints.size() * BYTES).put(VERSION);
        for (Endpoint end : endpoints) {
            out.put((byte) end.lane).put((byte) end.nic).put((byte) TYPES.indexOf(end.gid.type()));
            out.putLong(end.gid.prefix()).putLong(end.gid.suffix());
            out.putShort((short) end.lid).putShort((short) end.mtu);
            out.putInt(end.queuePair).putInt(end.sequence).putInt(end.maxMessage);
            out.put((byte) end.responderDepth);
        }
        return out.array();
    }

    /** Between 1 and {@link #MAX_LANES} endpoints, with rising lanes. */
    static List<Endpoint> decode(byte[] bytes) {
        if (bytes.length <= BYTES || bytes.length % BYTES != 1 || bytes[0] != VERSION) {
            throw malformed();
        }
        var endpoints = new ArrayList<Endpoint>();
        int previous = -1;
        for (ByteBuffer in = ByteBuffer.wrap(bytes, 1, bytes.length - 1); in.hasRemaining(); ) {
            Endpoint end = read(in);
            if (end.lane <= previous || end.lane >= MAX_LANES || !MTUS.contains(end.mtu) || end.maxMessage <= 0) {
                throw malformed();
            }
            previous = end.lane;
            endpoints.add(end);
        }
        return endpoints;
    }

    static TransferException malformed() {
        return new TransferException(
                Kind.PROTOCOL, "The peer's RDMA handshake is malformed", "Run the same version on both sides.");
    }

    private static Endpoint read(ByteBuffer in) {
        int lane = Byte.toUnsignedInt(in.get());
        int nic = Byte.toUnsignedInt(in.get());
        int type = Byte.toUnsignedInt(in.get());
        if (type >= TYPES.size()) {
            throw malformed();
        }
        return new Endpoint(
                lane,
                nic,
                new Gid(0, TYPES.get(type), in.getLong(), in.getLong()),
                Short.toUnsignedInt(in.getShort()),
                Short.toUnsignedInt(in.getShort()),
                in.getInt(),
                in.getInt(),
                in.getInt(),
                Byte.toUnsignedInt(in.get()));
    }
}
