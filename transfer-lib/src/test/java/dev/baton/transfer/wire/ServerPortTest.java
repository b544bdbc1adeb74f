package dev.baton.transfer.wire;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.channels.ServerSocketChannel;
import java.util.List;
import org.junit.jupiter.api.Test;

class ServerPortTest {
    @Test
    void theSentinelPortIsRefusedAsAnEphemeralOne() throws IOException {
        try (var first = ServerSocketChannel.open();
                var second = ServerSocketChannel.open()) {
            var offers = List.of(
                            new ServerPort(first, new HostPort("h", 1)), new ServerPort(second, new HostPort("h", 2)))
                    .iterator();

            assertThat(ServerPort.avoidingSentinel(offers::next).advertised().port())
                    .isEqualTo(2);
            assertThat(first.isOpen()).isFalse();
        }
    }
}
