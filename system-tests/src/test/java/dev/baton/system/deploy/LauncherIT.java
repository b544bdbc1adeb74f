package dev.baton.system.deploy;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.engine.Llama;
import dev.baton.system.stack.Client;
import dev.baton.system.stack.Service;
import dev.baton.testing.Suite;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

/** {@code scripts/run-local.sh}, with {@code scripts/test-inference.sh} aimed at it. */
class LauncherIT {
    private final int port = Service.freePort();
    private final String url = "http://127.0.0.1:" + port;

    @TempDir
    Path scratch;

    @BeforeAll
    static void requireLlama() {
        Suite.require(Llama.isInstalled(), "llama.cpp is not installed: run scripts/install-llama.sh");
        Suite.requireProgram("curl");
    }

    @Test
    void servesOutlivesAWorkerAndLeavesNothingBehind() {
        var settings = Map.of("BATON_ENGINE_KV_CAPACITY", "4096");
        try (Command launcher = launch(
                settings,
                "--model",
                "synthetic:tiny",
                "--transport=tcp",
                "--prefill-set=baton.engine.kv-capacity=3072",
                "--set=baton.model-name=two words",
                "--decode-set=baton.engine.thread=1",
                "--frontend-set=baton.routing.polcy=round-robin")) {
            String curl = launcher.awaitOutput("\"stream\": true}'")
                    .output()
                    .lines()
                    .filter(line -> line.startsWith("curl "))
                    .findFirst()
                    .orElseThrow();
            assertThat(launcher.output()).contains("Baton is ready. The cluster page is at " + url);
            assertThat(Command.start("sh", "-c", curl).succeeds()).contains("chat.completion.chunk", "data: [DONE]");
            assertThat(smokeTest("tcp").succeeds())
                    .containsPattern("transport +tcp\n +bytes moved +[1-9]")
                    .containsPattern("time to first token +\\d+ ms\n +tokens per second");
            assertThat(smokeTest("shm").fails()).contains("over tcp, not shm");

            JsonNode prefill = worker("prefill");
            JsonNode decode = worker("decode");
            List<ProcessHandle> family = launcher.handle().descendants().toList();
            assertThat(decode.path("kv_tokens_capacity").asInt()).isEqualTo(4096);
            assertThat(prefill.path("kv_tokens_capacity").asInt()).isEqualTo(3072);
            assertThat(decode.path("model").asString()).isEqualTo("two words");
            assertThat(launcher.output().lines().filter(line -> line.contains("Unknown setting")))
                    .satisfiesExactlyInAnyOrder(
                            line -> assertThat(line).matches("decode-1 .* WARN .* baton.engine.threads\\?"),
                            line -> assertThat(line).matches("frontend .* WARN .* baton.routing.policy\\?"));
            assertThat(launcher.handle().children()).contains(process(prefill), process(decode));
            assertThat(new Client(decode.path("url").asString())
                            .get("/internal/status")
                            .status())
                    .as("a stranger's call to a worker")
                    .isEqualTo(401);

            process(prefill).destroyForcibly();
            launcher.awaitOutput("prefill-1 ended");
            assertThat(smokeTest("tcp").fails()).contains("no KV moved");

            Command.start("sh", "-c", "kill -STOP " + decode.path("pid").asLong())
                    .succeeds();
            launcher.handle().destroy();
            assertThat(launcher.status()).isEqualTo(143);
            assertThat(family).noneMatch(ProcessHandle::isAlive);
            assertThat(scratch).isEmptyDirectory();
            assertThat(smokeTest("tcp").fails()).contains("FAIL", url);
        }
    }

    @Test
    void workersThatCannotPairAreNotCalledReady() {
        String reason = "not paired with prefill-1: kv_type differs: f32 against f16";
        try (Command launcher = launch(Map.of(), "--model=synthetic:tiny", "--decode-set=baton.engine.kv-type=f32")) {
            String output = launcher.awaitOutput("\"stream\": true}'").output();

            assertThat(output).doesNotContain("Baton is ready").contains("\n  decode-1 is " + reason);
            Command status = Command.start("scripts/baton", "status", url);
            assertThat(status.status()).isEqualTo(1);
            assertThat(status.output()).contains("decode-1: " + reason);
        }
    }

    @Test
    void aFileThatIsNotYamlIsRefusedWithoutItsText(@TempDir Path folder) throws IOException {
        Path file = Files.writeString(folder.resolve("baton.yaml"), "baton:\n\tcluster-token: secret\n");

        assertThat(launch(Map.of(), "--config", file.toString()).fails())
                .contains("line 2", file.toString())
                .doesNotContain("secret", "\tat ");
    }

    @Test
    void aWorkerThatCannotStartStopsEverythingAndHasTheLastWord() {
        try (Command launcher = launch(Map.of("BATON_ENGINE_CONTEXT", "-5"), "--model", "synthetic:tiny")) {
            String output = launcher.fails();

            assertThat(output).contains("could not start").doesNotContain("\tat ");
            assertThat(output.substring(output.indexOf("could not start"))).contains("baton.engine.context");
            assertThat(ProcessHandle.allProcesses())
                    .noneMatch(
                            process -> process.info().commandLine().orElse("").contains("--server.port=" + port));
        }
    }

    @Test
    void aDamagedModelIsNamed(@TempDir Path folder) throws IOException {
        Path model = Files.writeString(folder.resolve("not a model.gguf"), "text");

        assertThat(launch(Map.of(), "--model", model.toString()).fails())
                .contains("not a model.gguf")
                .doesNotContain("\tat ");
    }

    @Test
    void aBusyPortIsRefusedBeforeAnythingStarts() throws IOException {
        try (var busy = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
            assertThat(launch(Map.of()).fails())
                    .contains("port " + busy.getLocalPort() + " is in use")
                    .hasLineCount(1);
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            --port 70000          | from 1 to 65535
            --port 08             | whole number
            --decode 0            | from 1 to 32
            --threads many        | whole number
            --transport tcp,      | --transport must be
            --model               | needs a value
            --model missing.gguf  | no model file
            --config missing.yaml | no settings file
            --decode-set baton.config=pom.xml | one file for every service
            --gpu                 | unknown option
            --set baton.model     | needs NAME=VALUE
            --set engine.threads=2             | full name
            --decode-set BATON_MODEL=m         | full name
            --decode-set baton.clusterToken=t  | every service needs the same
            --decode-set baton.api.keys=abc    | the frontend's setting
            --frontend-set baton.engine.context=512 | a worker's setting
            --prefill-set baton.model=missing  | no model file
            """)
    void aBadOptionIsRefusedBeforeAnythingStarts(String options, String reason) {
        assertThat(launch(Map.of(), options.split(" ")).fails())
                .contains(reason)
                .hasLineCount(1);
    }

    private Command launch(Map<String, String> settings, String... options) {
        var environment = new HashMap<>(settings);
        environment.put("BATON_SKIP_BUILD", "1");
        environment.put("TMPDIR", scratch.toString());
        return Command.start(environment, "scripts/run-local.sh", "--port", port, "--threads", 1, options);
    }

    private Command smokeTest(String transport) {
        return Command.start("scripts/test-inference.sh", url, "--expect-transport", transport);
    }

    private JsonNode worker(String role) {
        return new Client(url)
                .get("/v1/cluster")
                .ok()
                .path("workers")
                .valueStream()
                .filter(worker -> worker.path("role").asString().equals(role))
                .findFirst()
                .orElseThrow();
    }

    private static ProcessHandle process(JsonNode worker) {
        return ProcessHandle.of(worker.path("pid").asLong()).orElseThrow();
    }
}
