package dev.baton.transfer.contract;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.transfer.TransferException;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;

/** The property that every decoder of a peer's bytes must have. */
public final class Decoding {
    private Decoding() {}

    /** Noise, and valid messages with a byte changed or their length altered, which get past the first field. */
    public static Arbitrary<byte[]> arbitraryBytes(List<byte[]> valid) {
        Arbitrary<byte[]> damaged = Combinators.combine(
                        Arbitraries.of(valid),
                        Arbitraries.integers().between(0, 200),
                        Arbitraries.bytes(),
                        Arbitraries.of(0, 0, 0, -9, -1, 1))
                .as((message, position, value, growth) -> {
                    byte[] bytes = Arrays.copyOf(message, Math.max(1, message.length + growth));
                    bytes[position % bytes.length] = value;
                    return bytes;
                });
        return Arbitraries.oneOf(
                damaged, Arbitraries.bytes().array(byte[].class).ofMaxSize(100));
    }

    /** The bytes are a protocol error, or a message that survives being encoded and decoded again. */
    public static <M> void assertRefusedOrStable(byte[] bytes, Function<byte[], M> decode, Function<M, byte[]> encode) {
        M message;
        try {
            message = decode.apply(bytes);
        } catch (TransferException e) {
            assertThat(e.kind()).isEqualTo(TransferException.Kind.PROTOCOL);
            return;
        }
        assertThat(decode.apply(encode.apply(message)))
                .usingRecursiveComparison()
                .isEqualTo(message);
    }
}
