package dev.baton.protocol;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.json.JsonMapper;

/** Old and new processes meet during a rolling upgrade, so renaming a record is a change of protocol. */
class WireFormatTest {
    private final JsonMapper json = new JsonMapper();

    @Test
    void eventNamesAreFixed() {
        assertThat(Arrays.stream(DecodeEvent.class.getPermittedSubclasses()).map(Class::getSimpleName))
                .containsExactlyInAnyOrder(
                        "Heartbeat",
                        "Admitted",
                        "AwaitingBlocks",
                        "Progress",
                        "BlockRejected",
                        "Scored",
                        "Prefilled",
                        "Token",
                        "Drafted",
                        "MoveWanted",
                        "Held",
                        "Finished",
                        "Failed");
        assertThat(json.writeValueAsString(new PrefillEvent.Done())).isEqualTo("{\"event\":\"Done\"}");
    }

    @Test
    void aTokenKeepsBytesThatAreNotText() {
        String line = json.writeValueAsString(new DecodeEvent.Token(7, new byte[] {(byte) 0xe2}, false, null));

        assertThat(line)
                .isEqualTo(
                        "{\"event\":\"Token\",\"id\":7,\"bytes\":\"4g==\",\"control\":false,\"endsGeneration\":false}");
        assertThat(json.readValue(line, DecodeEvent.class))
                .isInstanceOfSatisfying(
                        DecodeEvent.Token.class,
                        token -> assertThat(token.bytes()).containsExactly(0xe2));
    }

    @Test
    void aTicketsKeyTravelsOnlyIfItHasOneAndIsNeverPrinted() {
        var sealed = new Ticket(1, 2, 64, "there", "one", "c2VjcmV0");

        assertThat(json.readValue(json.writeValueAsString(sealed), Ticket.class))
                .isEqualTo(sealed);
        assertThat(new DecodeEvent.AwaitingBlocks(sealed).toString()).doesNotContain("c2VjcmV0");
        assertThat(json.writeValueAsString(new Ticket(1, 2, 64, "there", "one")))
                .doesNotContain("key");
    }

    @Test
    void aFieldFromANewerPeerIsIgnored() {
        assertThat(json.readValue("{\"event\":\"Progress\",\"position\":64,\"new\":1}", DecodeEvent.class))
                .isEqualTo(new DecodeEvent.Progress(64));
    }
}
