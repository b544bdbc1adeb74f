package dev.baton.transfer.wire;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;

/** Frames over a byte stream, for one reading and one writing thread. */
final class FrameStream {
    private final DataInputStream in;
    private final DataOutputStream out;

    FrameStream(InputStream in, OutputStream out) {
        this.in = new DataInputStream(new BufferedInputStream(in));
        this.out = new DataOutputStream(new BufferedOutputStream(out));
    }

    Frame read() throws IOException {
        int length = in.readInt();
        if (length < 1 || length > Frame.MAX_BYTES) {
            throw WireReader.malformed("a frame of " + length + " bytes, where the limit is " + Frame.MAX_BYTES);
        }
        byte[] bytes = new byte[length];
        in.readFully(bytes);
        return Frame.decode(bytes);
    }

    void write(byte[] encoded) throws IOException {
        out.writeInt(encoded.length);
        out.write(encoded);
    }

    void flush() throws IOException {
        out.flush();
    }

    void send(Frame frame) throws IOException {
        write(frame.encode());
        flush();
    }
}
