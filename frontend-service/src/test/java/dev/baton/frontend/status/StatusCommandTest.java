package dev.baton.frontend.status;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Against a stand-in for the frontend. The archive's tests run the command against a real one. */
class StatusCommandTest {
    private static final String READY = """
            {"id": "decode-1", "role": "decode", "state": "ready", "reason": null, "model": "m", "url": "http://d:8200",
             "transports": ["shm", "tcp"], "running": 3, "waiting": 1, "kv_tokens_in_use": 640,
             "kv_tokens_capacity": 16384, "circuit": "closed"}""";

    private final Map<String, String> environment = new HashMap<>();
    private final List<String> requests = new CopyOnWriteArrayList<>();
    private final ByteArrayOutputStream out = new ByteArrayOutputStream();
    private final ByteArrayOutputStream err = new ByteArrayOutputStream();
    private Duration deadline = Duration.ofMinutes(1);
    private HttpServer server;
    private String address;
    private volatile int status = 200;
    private volatile int health = 200;
    private volatile String body = cluster(READY);

    @BeforeEach
    void startTheStandIn() throws IOException {
        server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/", exchange -> {
            String path = exchange.getRequestURI().getPath();
            requests.add(path + " " + exchange.getRequestHeaders().getFirst("Authorization"));
            exchange.getResponseHeaders().add("Location", "/elsewhere");
            exchange.sendResponseHeaders(path.equals("/health") ? health : status, 0);
            exchange.getResponseBody().write(body.getBytes(UTF_8));
            exchange.close();
        });
        server.start();
        address = "127.0.0.1:" + server.getAddress().getPort();
    }

    @AfterEach
    void stopTheStandIn() {
        server.stop(0);
    }

    @Test
    void listsEveryWorkerAndSaysWhatIsWrongWithOne() {
        body = cluster(READY + """
                , {"id": null, "role": null, "state": "unreachable", "reason": "Connection refused", "model": null,
                   "url": "http://gone:8100", "transports": [], "kv_tokens_in_use": 0, "kv_tokens_capacity": 0}""");

        assertThat(run(address)).isEqualTo(1);
        assertThat(out.toString(UTF_8)).isEqualToNormalizingNewlines("""
                WORKER    ROLE    STATE        MODEL  RUNNING  WAITING  KV TOKENS  TRANSPORTS  URL
                -         -       unreachable  -      -        -        -          -           http://gone:8100
                decode-1  decode  ready        m      3        1        640/16384  shm,tcp     http://d:8200

                http://gone:8100: Connection refused
                """);
    }

    @Test
    void aHealthyClusterExitsWithZeroAndTheKeyIsSent() {
        environment.put("BATON_API_KEY", "secret\r\n");

        assertThat(run(address)).isZero();
        assertThat(out.toString(UTF_8)).hasLineCount(2);
        assertThat(requests).contains("/v1/cluster Bearer secret");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            "ready"        | "draining"              | 200 | decode-1: draining
            "reason": null | "reason": "not paired"  | 200 | decode-1: not paired
            "closed"       | "open"                  | 200 | its circuit is open
            "decode"       | "prefill"               | 503 | no ready decode worker
            """)
    void whatNeedsAttentionExitsWithOne(String well, String ill, int health, String line) {
        body = cluster(READY.replace(well, ill));
        this.health = health;

        assertThat(run(address)).isEqualTo(1);
        assertThat(out.toString(UTF_8)).contains(line);
    }

    @Test
    void aFrontendWithoutWorkersNeedsAttention() {
        body = cluster("");

        assertThat(run(address)).isEqualTo(1);
        assertThat(out.toString(UTF_8)).contains("knows no workers");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            401 | ''     | {}              | wants a key. Put an admin's in BATON_API_KEY
            401 | secret | {}              | does not accept the key in BATON_API_KEY
            403 | secret | {}              | only to admins
            404 | ''     | {}              | is not a Baton frontend
            200 | ''     | <html>          | is not a Baton frontend
            200 | ''     | {"workers": 3}  | is not a Baton frontend
            200 | ''     | ''              | is not a Baton frontend
            502 | ''     | {}              | status 502
            302 | secret | {}              | redirects to /elsewhere
            """)
    void aRefusalIsExplainedAndExitsWithThree(int status, String key, String body, String message) {
        this.status = status;
        this.body = body;
        environment.put("BATON_API_KEY", key);

        assertThat(run(address)).isEqualTo(3);
        assertThat(err.toString(UTF_8)).contains(address, message).doesNotContain("secret");
        assertThat(requests).hasSize(1);
    }

    @Test
    void noControlCharacterReachesTheTerminal() {
        body = cluster(READY.replace("\"m\"", "\"é\\u001b[2J\\u009b\\u202e\"")
                .replace("\"reason\": null", "\"reason\": \"a\\r\\nb\\u0007\""));

        run(address);

        assertThat(out.toString(UTF_8)).contains(" é?[2J?? ", "decode-1: a??b?");
    }

    @Test
    void aServerThatNeverAnswersIsGivenUpOn() throws IOException {
        deadline = Duration.ofSeconds(1);
        try (var silent = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            assertThat(run("127.0.0.1:" + silent.getLocalPort())).isEqualTo(3);
        }
        assertThat(err.toString(UTF_8)).contains("did not answer within 1 s");
    }

    @Test
    void aClosedPortIsNamed() {
        server.stop(0);

        assertThat(run(address)).isEqualTo(3);
        assertThat(err.toString(UTF_8)).contains(address + " cannot be reached");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            localhost                           | http://localhost:8000
            ' 10.0.0.2:9000/ '                  | http://10.0.0.2:9000
            [::1]:8000/v1                       | http://[::1]:8000
            baton_frontend_1:8000/v1/           | http://baton_frontend_1:8000
            HTTPS://llm.example/v1/cluster      | https://llm.example
            https://llm.example/team/v1?x=1#top | https://llm.example/team
            http://v1                           | http://v1
            """)
    void readsAnAddressAsPeopleTypeIt(String typed, String base) {
        assertThat(TypedUrl.base(typed)).isEqualTo(base);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "8000",
                "ftp://127.0.0.1",
                "127.0.0.1:70000",
                "http://me:secret@127.0.0.1",
                "--key=secret",
                "-v",
                "127.0.0.1 secret"
            })
    void anythingElseExitsWithTwoAndIsNotRepeated(String typed) {
        assertThat(run(typed.split(" "))).isEqualTo(2);
        assertThat(err.toString(UTF_8)).contains("URL").doesNotContain("secret");
    }

    @Test
    void aKeyThatNoHeaderCanCarryIsRefusedWithoutBeingShown() {
        environment.put("BATON_API_KEY", "secret\nsecret");

        assertThat(run(address)).isEqualTo(2);
        assertThat(err.toString(UTF_8)).contains("BATON_API_KEY").doesNotContain("secret");
    }

    private int run(String... arguments) {
        return new StatusCommand(
                        environment, deadline, new PrintStream(out, true, UTF_8), new PrintStream(err, true, UTF_8))
                .run(arguments);
    }

    private static String cluster(String workers) {
        return "{\"workers\": [" + workers + "]}";
    }
}
