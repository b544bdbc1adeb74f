package dev.baton.transfer.wire;

import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import org.slf4j.LoggerFactory;

/**
 * Blocking sockets to an engine's one port. Each starts with a preamble that says what it is for.
 *
 * <pre>
 * | "BATN" | version: short | purpose: short |
 * </pre>
 */
public final class Sockets {
    private static final int MAGIC = 0x4241544e;
    private static final short VERSION = 1;
    private static final int PREAMBLE_BYTES = 8;

    /** A control connection, or a lane of the TCP backend. */
    public enum Purpose {
        CONTROL,
        LANE
    }

    private Sockets() {}

    public static void dial(SocketChannel socket, InetSocketAddress address, Purpose purpose, Duration timeout)
            throws IOException {
        socket.socket().connect(address, (int) timeout.toMillis());
        socket.setOption(StandardSocketOptions.TCP_NODELAY, true);
        ByteBuffer preamble = ByteBuffer.allocate(PREAMBLE_BYTES).putInt(MAGIC).putShort(VERSION);
        write(
                socket,
                preamble.putShort((short) (purpose == Purpose.LANE ? 1 : 0)).flip());
    }

    /** Reads the preamble of an accepted socket. */
    public static Purpose answer(SocketChannel socket) throws IOException {
        socket.setOption(StandardSocketOptions.TCP_NODELAY, true);
        ByteBuffer preamble = ByteBuffer.allocate(PREAMBLE_BYTES);
        read(socket, preamble);
        if (preamble.getInt(0) != MAGIC) {
            throw WireReader.malformed("something other than Baton's transfer protocol");
        }
        if (preamble.getShort(4) != VERSION) {
            throw WireReader.malformed("protocol version " + preamble.getShort(4) + ", not " + VERSION);
        }
        return preamble.getShort(6) == 1 ? Purpose.LANE : Purpose.CONTROL;
    }

    /** Fills every buffer, with as few system calls as the kernel allows. */
    public static void read(SocketChannel socket, ByteBuffer... buffers) throws IOException {
        for (int at = skipDone(buffers, 0); at < buffers.length; at = skipDone(buffers, at)) {
            if (socket.read(buffers, at, buffers.length - at) < 0) {
                throw new EOFException("closed by the peer");
            }
        }
    }

    /** Sends every buffer, with as few system calls as the kernel allows. */
    public static void write(SocketChannel socket, ByteBuffer... buffers) throws IOException {
        for (int at = skipDone(buffers, 0); at < buffers.length; at = skipDone(buffers, at)) {
            socket.write(buffers, at, buffers.length - at);
        }
    }

    /** Also wakes any thread that is blocked on the socket. */
    public static void close(Closeable socket) {
        try {
            socket.close();
        } catch (IOException e) {
            LoggerFactory.getLogger(Sockets.class).debug("Closing a socket failed", e);
        }
    }

    private static int skipDone(ByteBuffer[] buffers, int from) {
        int at = from;
        while (at < buffers.length && !buffers[at].hasRemaining()) {
            at++;
        }
        return at;
    }
}
