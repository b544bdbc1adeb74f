package dev.baton.worker.blocks;

import static dev.baton.worker.blocks.BlockCipher.PIECE_BYTES;
import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.protocol.BlockHash;
import dev.baton.protocol.CachedTokens;
import dev.baton.worker.binding.MallocMemory;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class BlockCipherTest {
    private static final BlockHeader HEADER =
            new BlockHeader(7, 2, 64, 128, new CachedTokens(1, 2, 3), new BlockHash(4, 5));
    private static final byte[] KEY = random(BlockCipher.KEY_BYTES);
    private static final int SEALED_PIECE = (int) BlockCipher.bodyBytes(PIECE_BYTES);

    private final MallocMemory memory = new MallocMemory();
    private final BlockCipher cipher = new BlockCipher(memory);
    private final List<Long> allocated = new ArrayList<>();

    @SuppressWarnings("ArrayRecordComponent")
    private record Sealed(byte[] header, byte[] body) {}

    @AfterEach
    void free() {
        allocated.forEach(memory::free);
    }

    private static byte[] random(int count) {
        byte[] bytes = new byte[count];
        new Random(count).nextBytes(bytes);
        return bytes;
    }

    private long offHeap(byte[] bytes) {
        long address = memory.allocate(bytes.length);
        allocated.add(address);
        memory.view(address, bytes.length).put(bytes);
        return address;
    }

    private byte[] onHeap(long address, long size) {
        byte[] bytes = new byte[(int) size];
        memory.view(address, size).get(bytes);
        return bytes;
    }

    private Sealed seal(byte[] payload) {
        long size = BlockCipher.bodyBytes(payload.length);
        long body = offHeap(new byte[(int) size]);
        byte[] header = new BlockCipher(memory).seal(KEY, HEADER, offHeap(payload), payload.length, body);
        return new Sealed(header, onHeap(body, size));
    }

    /** Null if it is refused. */
    private byte[] open(byte[] key, byte[] header, byte[] body) {
        BlockCipher.Label label = BlockCipher.Label.parse(header, body.length);
        if (label == null) {
            return null;
        }
        long payload = offHeap(new byte[body.length]);
        BlockHeader opened = cipher.open(key, header, offHeap(body), label.payloadBytes(), payload);
        assertThat(opened).isIn(null, HEADER);
        return opened == null ? null : onHeap(payload, label.payloadBytes());
    }

    @ParameterizedTest
    @ValueSource(ints = {1, PIECE_BYTES - 1, PIECE_BYTES, PIECE_BYTES + 1, 3 * PIECE_BYTES + 17})
    void aBlockOpensUnderItsKeyAndNoOther(int size) {
        Sealed block = seal(random(size));

        assertThat(open(KEY, block.header, block.body)).isEqualTo(random(size));
        assertThat(open(new byte[KEY.length], block.header, block.body)).isNull();
    }

    @Test
    void aChangeToAnyByteIsRefused() {
        Sealed block = seal(random(100));

        for (byte[] part : List.of(block.header, block.body)) {
            for (int at = 0; at < part.length; at++) {
                part[at] ^= 1;
                assertThat(open(KEY, block.header, block.body))
                        .as("byte %d of %d", at, part.length)
                        .isNull();
                part[at] ^= 1;
            }
        }
        assertThat(open(KEY, block.header, block.body)).isNotNull();
    }

    @Test
    void piecesCannotBeSwappedDroppedOrTakenFromAnotherBlock() {
        Sealed block = seal(random(2 * PIECE_BYTES));
        byte[] header = block.header;
        byte[] body = block.body;
        byte[] swapped = ByteBuffer.allocate(body.length)
                .put(body, SEALED_PIECE, SEALED_PIECE)
                .put(body, 0, SEALED_PIECE)
                .array();
        byte[] shortened =
                ByteBuffer.wrap(header.clone()).putLong(16, PIECE_BYTES).array();

        assertThat(open(KEY, header, swapped)).isNull();
        assertThat(open(KEY, shortened, Arrays.copyOf(body, SEALED_PIECE))).isNull();
        assertThat(open(KEY, header, seal(random(2 * PIECE_BYTES)).body)).isNull();
    }

    /** A nonce that repeated under a key would turn equal bytes into equal bytes. */
    @Test
    void twoSendersOfOneBlockOfEqualPiecesNeverWriteTheSame() {
        byte[] zeros = new byte[3 * PIECE_BYTES];

        assertThat(Stream.of(seal(zeros), seal(zeros))
                        .flatMap(block ->
                                IntStream.range(0, 3).mapToObj(i -> ByteBuffer.wrap(block.body, i * SEALED_PIECE, 16))))
                .hasSize(6)
                .doesNotHaveDuplicates();
    }
}
