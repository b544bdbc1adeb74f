package dev.baton.worker.blocks;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.protocol.BlockHash;
import dev.baton.protocol.CachedTokens;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;

class BlockHeaderTest {
    private final BlockHeader header =
            new BlockHeader(-5, 2, 64, 128, new CachedTokens(64, 0, 0), new BlockHash(3, -4));
    private final byte[] payload = {1, 2, 3, 4, 5};
    private final byte[] sealed =
            header.withChecksum(List.of(ByteBuffer.wrap(Arrays.copyOf(payload, 9))), payload.length);

    @Test
    void survivesTheWireHoweverThePayloadIsSplit() {
        assertThat(BlockHeader.parse(sealed)).isEqualTo(header);
        assertThat(BlockHeader.isIntact(
                        sealed, List.of(ByteBuffer.wrap(payload, 0, 2), ByteBuffer.wrap(payload, 2, 3))))
                .isTrue();
    }

    @Test
    void anyFlippedBitIsNoticed() {
        for (byte[] part : List.of(sealed, payload)) {
            for (int bit = 0; bit < 8 * part.length; bit++) {
                part[bit / 8] ^= (byte) (1 << bit % 8);
                assertThat(BlockHeader.isIntact(sealed, List.of(ByteBuffer.wrap(payload))))
                        .isFalse();
                part[bit / 8] ^= (byte) (1 << bit % 8);
            }
        }
    }

    @Test
    void otherLengthsAndVersionsAreNoHeader() {
        assertThat(BlockHeader.parse(Arrays.copyOf(sealed, 47))).isNull();
        assertThat(BlockHeader.parse(new byte[48])).isNull();
    }
}
