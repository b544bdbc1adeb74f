package dev.baton.hub;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import dev.baton.testing.FakeHub;
import dev.baton.testing.FakeHub.Refusal;
import java.io.ByteArrayOutputStream;
import java.net.HttpURLConnection;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RetriesTest {
    @TempDir
    Path cache;

    @AutoClose
    private final FakeHub hub = new FakeHub();

    private final ByteArrayOutputStream progress = new ByteArrayOutputStream();

    RetriesTest() {
        hub.files.put("m.gguf", new byte[3]);
    }

    private Download download() {
        return Download.from(hub, cache, progress);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
                429 | Retry-After | 240                                      | 241
                503 | Retry-After | 240                                      | 241
                429 | Retry-After | Wed, 21 Oct 2015 07:28:00 GMT            | 1
                429 | Retry-After | soon                                     | 1
                429 | Retry-After | -5                                       | 1
                429 | RateLimit   | "resolvers";r=0;t=281                    | 282
                429 | RateLimit   | "a"; t=9; r=0, "b";r=0;t=70, "c";r=5;t=99 | 71
                429 | RateLimit   | "a"; t=9; r=0                            | 10
                503 | RateLimit   | "api";r=498;t=204                        | 1
                """)
    void listsAndFilesWaitAsLongAsTheHubAsks(int status, String header, String value, long seconds) {
        var refusal = new Refusal(status, Map.of(header, value));
        hub.listRefusals.add(refusal);
        hub.fileRefusals.add(refusal);
        download();
        assertThat(hub.pauses).containsExactly(seconds, seconds);
        assertThat(progress.toString(UTF_8)).contains("status " + status, "Trying again in " + seconds + " s");
    }

    @Test
    void ofTwoHeadersTheLongerWaitCounts() {
        hub.listRefusals.add(new Refusal(429, Map.of("Retry-After", "30", "RateLimit", "\"api\";r=0;t=45")));
        hub.listRefusals.add(new Refusal(429, Map.of("Retry-After", "60", "RateLimit", "\"api\";r=0;t=45")));
        download();
        assertThat(hub.pauses).containsExactly(46L, 61L);
    }

    /** Without {@link FakeHub}, whose server always sends this machine's time. */
    @ParameterizedTest
    @ValueSource(
            strings = {"Wed, 21 Oct 2015 07:32:00 GMT", "Wednesday, 21-Oct-15 07:32:00 GMT", "Wed Oct 21 07:32:00 2015"
            })
    void aDateIsReadByTheServersClock(String date) {
        Map<String, String> headers = Map.of("Date", "Wed, 21 Oct 2015 07:28:00 GMT", "Retry-After", date);
        var response = new HttpURLConnection(null) {
            @Override
            public String getHeaderField(String name) {
                return headers.get(name);
            }

            @Override
            public void connect() {}

            @Override
            public void disconnect() {}

            @Override
            public boolean usingProxy() {
                return false;
            }
        };
        assertThat(Throttled.of(503, response).map(throttled -> throttled.delay))
                .contains(Duration.ofMinutes(4));
    }

    @Test
    void throttlingWithoutATimeIsWaitedOutForAQuarterOfAnHour() {
        hub.fileRefusals.addAll(Collections.nCopies(100, new Refusal(429, Map.of())));
        assertThatExceptionOfType(HubException.class)
                .isThrownBy(this::download)
                .withMessageContainingAll("429", "limit of 15 minutes", "resume");
        assertThat(hub.pauses).startsWith(1L, 2L, 4L, 8L, 16L, 32L, 60L, 60L);
        assertThat(hub.pauses.stream().mapToLong(Long::longValue).sum()).isBetween(14 * 60L, 15 * 60L);
    }

    @ParameterizedTest
    @ValueSource(strings = {"3600", "99999999999999999999999"})
    void aWaitPastTheLimitIsNotBegun(String seconds) {
        hub.listRefusals.add(new Refusal(429, Map.of("Retry-After", seconds)));
        assertThatExceptionOfType(HubException.class)
                .isThrownBy(this::download)
                .withMessageContaining("limit of 15 minutes");
        assertThat(hub.pauses).isEmpty();
    }

    @Test
    void otherFailuresEndTheStartAfterFiveTries() {
        hub.responsesLeft = 0;
        assertThatExceptionOfType(HubException.class).isThrownBy(this::download).withMessageContaining("503");
        assertThat(hub.pauses).containsExactly(1L, 2L, 4L, 8L);
    }
}
