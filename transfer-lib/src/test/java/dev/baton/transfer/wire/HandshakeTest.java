package dev.baton.transfer.wire;

import static dev.baton.transfer.contract.Waits.failure;
import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.transfer.TransferConfig;
import dev.baton.transfer.TransferException.Kind;
import dev.baton.transfer.contract.Waits;
import dev.baton.transfer.engine.TransferEngine;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import org.junit.jupiter.api.Test;

class HandshakeTest {
    private static final String TOKEN = "a secret that must stay here";

    @Test
    void aListenerWithoutTheTokenDoesNotSeeItAndIsRefused() throws IOException {
        TransferConfig config = TransferConfig.builder()
                .transport("tcp")
                .token(TOKEN)
                .peerTimeout(Waits.CEILING)
                .build();
        try (var server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
                TransferEngine engine = TransferEngine.open(config)) {
            var connecting = engine.connect("127.0.0.1:" + server.getLocalPort());
            try (Socket socket = server.accept()) {
                assertThat(socket.getInputStream().readNBytes(8))
                        .startsWith("BATN".getBytes(StandardCharsets.US_ASCII));
                var frames = new FrameStream(socket.getInputStream(), socket.getOutputStream());
                frames.send(new Frame.Challenge(new byte[32]));
                Frame hello = frames.read();

                frames.send(hello);

                assertThat(new String(hello.encode(), StandardCharsets.ISO_8859_1))
                        .doesNotContain(TOKEN);
                assertThat(failure(connecting).kind()).isEqualTo(Kind.UNAUTHORIZED);
            }
        }
    }
}
