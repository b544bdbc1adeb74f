package dev.baton.transfer.wire;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.baton.transfer.MemoryKind;
import dev.baton.transfer.TransferException;
import dev.baton.transfer.Transport;
import dev.baton.transfer.contract.Decoding;
import dev.baton.transfer.spi.Memory;
import java.io.ByteArrayInputStream;
import java.io.EOFException;
import java.io.OutputStream;
import java.util.List;
import java.util.Map;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;

class FrameTest {
    private static final byte[] BYTES = {1, 2, 3};
    private static final List<Frame> FRAMES = List.of(
            new Frame.Challenge(BYTES),
            new Frame.Hello(BYTES, new byte[0], new byte[] {4}),
            new Frame.Ping(),
            new Frame.Notification(BYTES),
            new Frame.OpenLink(1, Transport.CUDA_IPC, BYTES),
            new Frame.LinkOpened(2, BYTES, -3),
            new Frame.CloseLink(4),
            new Frame.Resolve(5, 6, Long.MIN_VALUE),
            new Frame.Resolved(7, new Memory(8, 9, 1L << 35, MemoryKind.GPU, 3), BYTES),
            new Frame.Revoke(10, 11),
            new Frame.Revoked(12),
            new Frame.Refusal(13, TransferException.Kind.NO_ROUTE, "größer", "remedy"));

    @Example
    void everyFrameDecodesToItself() {
        for (Frame frame : FRAMES) {
            assertThat(Frame.decode(frame.encode()))
                    .usingRecursiveComparison()
                    .withStrictTypeChecking()
                    .isEqualTo(frame);
        }
    }

    @Property(seed = "1", tries = 3000)
    void arbitraryBytesAreAFrameOrAProtocolError(@ForAll("frames") byte[] bytes) {
        Decoding.assertRefusedOrStable(bytes, Frame::decode, Frame::encode);
    }

    @Property(seed = "2", tries = 500)
    void arbitraryBytesAreAnIdentityOrAProtocolError(@ForAll("identities") byte[] bytes) {
        Decoding.assertRefusedOrStable(bytes, Identity::decode, Identity::encode);
    }

    @Property(seed = "3", tries = 500)
    void anArbitraryStreamEndsOrIsAProtocolError(@ForAll("streams") byte[] bytes) {
        var stream = new FrameStream(new ByteArrayInputStream(bytes), OutputStream.nullOutputStream());

        assertThatThrownBy(() -> {
                    while (true) {
                        stream.read();
                    }
                })
                .isInstanceOfAny(EOFException.class, TransferException.class);
    }

    @Example
    void aFramePastTheLimitIsRefusedBeforeItIsRead() {
        byte[] length = new WireWriter().putInt(Frame.MAX_BYTES + 1).toBytes();

        assertThatThrownBy(new FrameStream(new ByteArrayInputStream(length), OutputStream.nullOutputStream())::read)
                .hasMessageContaining("the limit is " + Frame.MAX_BYTES);
    }

    @Provide
    Arbitrary<byte[]> frames() {
        return Decoding.arbitraryBytes(FRAMES.stream().map(Frame::encode).toList());
    }

    @Provide
    Arbitrary<byte[]> identities() {
        return Decoding.arbitraryBytes(List.of(new Identity(1, "node", 2, 3, Map.of(Transport.SHM, BYTES)).encode()));
    }

    @Provide
    Arbitrary<byte[]> streams() {
        var stream = new WireWriter();
        FRAMES.forEach(frame -> stream.putBytes(frame.encode()));
        return Decoding.arbitraryBytes(List.of(stream.toBytes()));
    }
}
