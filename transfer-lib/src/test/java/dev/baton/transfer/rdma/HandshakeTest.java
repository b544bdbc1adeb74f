package dev.baton.transfer.rdma;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.baton.transfer.TransferException;
import dev.baton.transfer.rdma.binding.Gid;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;

class HandshakeTest {
    private static final Gid GID = new Gid(0, Gid.Type.INFINIBAND, -2, 3);

    @Test
    void endpointsSurviveTheWire() {
        var endpoints = List.of(endpoint(0, 4096), endpoint(63, 256));
        assertThat(Endpoint.decode(Endpoint.encode(endpoints))).isEqualTo(endpoints);
    }

    @Test
    void aMalformedOfferIsAProtocolError() {
        byte[] good = Endpoint.encode(List.of(endpoint(0, 1024)));
        for (int length = 0; length < good.length; length++) {
            byte[] cut = Arrays.copyOf(good, length);
            assertMalformed(() -> Endpoint.decode(cut));
        }
        assertMalformed(() -> Endpoint.decode(Endpoint.encode(List.of(endpoint(0, 1500)))));
        assertMalformed(() -> Endpoint.decode(Endpoint.encode(List.of(endpoint(64, 1024)))));
        assertMalformed(() -> Endpoint.decode(Endpoint.encode(List.of(endpoint(1, 1024), endpoint(1, 1024)))));
    }

    @Test
    void keysAreFoundByDeviceAndOffsetBeyondFourGibibytes() {
        long piece = 4L << 30;
        Keys keys = Keys.decode(new Keys(piece, new int[][] {{1, 2}, {3, 4}}).encode(), piece + 1, 2);
        assertThat(List.of(keys.at(0, piece - 1), keys.at(0, piece), keys.at(1, 0), keys.at(1, piece)))
                .containsExactly(1, 2, 3, 4);
        assertThat(keys.reach(piece - 1)).isEqualTo(1);
    }

    @Test
    void keysThatDoNotCoverTheRegionAreAProtocolError() {
        byte[] key = new Keys(100, new int[][] {{1, 2}}).encode();
        assertMalformed(() -> Keys.decode(key, 201, 1));
        assertMalformed(() -> Keys.decode(key, 200, 2));
        assertMalformed(() -> Keys.decode(new byte[12], 200, 1));
        assertMalformed(() -> Keys.decode(new byte[0], 200, 1));
    }

    @Test
    void theDeviceGivesUpWithinHalfThePeerTimeout() {
        assertThat(QueuePair.ackTimeout(Duration.ofSeconds(1))).isEqualTo(14); // 7 tries take 0.47 s
        assertThat(QueuePair.ackTimeout(Duration.ofSeconds(8))).isEqualTo(17); // 3.8 s
        assertThat(QueuePair.ackTimeout(Duration.ofDays(1))).isEqualTo(18); // 7.5 s
    }

    private static Endpoint endpoint(int lane, int mtu) {
        return new Endpoint(lane, 200, GID, 0xbfff, mtu, 0xffffff, 0xabcdef, 1 << 30, 16);
    }

    private static void assertMalformed(ThrowingCallable decoding) {
        assertThatThrownBy(decoding)
                .isInstanceOfSatisfying(
                        TransferException.class, e -> assertThat(e.kind()).isEqualTo(TransferException.Kind.PROTOCOL));
    }
}
