package dev.baton.frontend.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.baton.protocol.DecodeEvent;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.json.JsonMapper;

class LineDecoderTest {
    private static final String TWO = "{\"event\":\"Progress\",\"position\":64}\n{\"event\":\"Heartbeat\"}\n";

    private final LineDecoder<DecodeEvent> decoder =
            new LineDecoder<>(new JsonMapper().readerFor(DecodeEvent.class)::readValue, 100);

    private List<DecodeEvent> decode(String chunk) {
        return decoder.decode(chunk.getBytes(UTF_8));
    }

    @Test
    void givesTheSameEventsWhereverTheChunksAreCut() {
        for (int cut = 0; cut <= TWO.length(); cut++) {
            var events = new ArrayList<>(decode(TWO.substring(0, cut)));
            events.addAll(decode(TWO.substring(cut)));

            assertThat(events).containsExactly(new DecodeEvent.Progress(64), new DecodeEvent.Heartbeat());
        }
    }

    @Test
    void refusesAnEndlessLine() {
        assertThatThrownBy(() -> decode("x".repeat(101))).isInstanceOf(WorkerFault.class);
    }

    @Test
    void doesNotQuoteALineThatItCannotRead() {
        assertThatThrownBy(() -> decode("secret\n"))
                .isInstanceOf(WorkerFault.class)
                .hasMessageNotContaining("secret");
    }
}
