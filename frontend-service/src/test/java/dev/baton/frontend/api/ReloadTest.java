package dev.baton.frontend.api;

import static dev.baton.frontend.api.RunningFrontend.CHAT;
import static dev.baton.frontend.api.RunningFrontend.MESSAGES;
import static dev.baton.frontend.api.RunningFrontend.PATIENCE;
import static dev.baton.frontend.api.RunningFrontend.RESPONSES;
import static dev.baton.frontend.api.RunningFrontend.chat;
import static dev.baton.frontend.api.RunningFrontend.error;
import static dev.baton.frontend.api.RunningFrontend.json;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.baton.frontend.StubWorker;
import dev.baton.protocol.Sampling;
import java.io.IOException;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import reactor.core.publisher.Sinks;

/** A frontend whose settings file is edited while it runs. */
@ExtendWith(OutputCaptureExtension.class)
class ReloadTest {
    private static final String BASE = """
            baton.discovery.urls: ${stubs}
            baton.api.tenants:
              ops: {key: ops-key, admin: true}
            """;

    @TempDir
    private static Path folder;

    private static RunningFrontend frontend;

    @BeforeAll
    static void start() throws IOException {
        Path file = Files.writeString(folder.resolve("baton.yaml"), BASE);
        frontend =
                new RunningFrontend("--baton.config=" + file, "--baton.discovery.interval=50ms", "--baton.api.keys=");
    }

    @AfterAll
    static void stop() {
        frontend.close();
    }

    /** Saves the file as editors do, and returns what the frontend logs about it. */
    private static String edit(CapturedOutput log, String text) throws IOException {
        int before = log.getOut().length();
        Files.move(
                Files.writeString(folder.resolve("next"), text),
                folder.resolve("baton.yaml"),
                StandardCopyOption.REPLACE_EXISTING);
        return await().atMost(PATIENCE)
                .until(() -> log.getOut().substring(before), added -> added.contains("The settings "));
    }

    private static HttpRequest.Builder request(String key, String path, String body) {
        return (body == null ? frontend.request(path) : frontend.request(path, body)).header("x-api-key", key);
    }

    private static int status(String key) {
        return frontend.send(request(key, "/v1/models", null)).statusCode();
    }

    private static HttpResponse<String> ask(String fields) {
        return frontend.send(request("ops-key", CHAT, chat(fields)));
    }

    private static String modelFor(String name) {
        return json(ask("\"model\": \"" + name + "\"").body()).path("model").asString("none");
    }

    private static String prompt(String path, String body) {
        assertThat(frontend.send(request("ops-key", path, body)).statusCode()).isEqualTo(200);
        return StubWorker.text(frontend.lastGenerate().tokens());
    }

    @Test
    void aRevokedKeyStopsWorkingAndItsOpenStreamEndsWhole(CapturedOutput log) throws IOException {
        edit(log, BASE + "  ann:\n    key: 0123\n    max-concurrent: 1\n");
        Sinks.Empty<Void> gate = Sinks.empty();
        frontend.decode.answer =
                request -> StubWorker.says("whole").apply(request).delaySubscription(gate.asMono());
        var stream = frontend.client.sendAsync(
                request("0123", CHAT, chat("\"stream\": true")).build(), HttpResponse.BodyHandlers.ofString());
        frontend.awaitOpenStreams(1);
        frontend.decode.answer = StubWorker.says("a");

        edit(log, BASE + "  ann:\n    # key: 0123\n");
        assertThat(status("0123")).isEqualTo(401);
        gate.tryEmitEmpty();

        assertThat(String.join(
                        "",
                        RunningFrontend.each(
                                RunningFrontend.events(stream.join().body()), "/choices/0/delta/content")))
                .isEqualTo("whole");
    }

    @Test
    void revokingTheLastKeyLetsNobodyIn(CapturedOutput log) throws IOException {
        edit(log, "baton.discovery.urls: ${stubs}\nbaton.api.tenants:\n");

        assertThat(status("ops-key")).isEqualTo(401);
    }

    @Test
    void aBadEditIsNamedAndChangesNothing(CapturedOutput log) throws IOException {
        edit(log, BASE);
        String good = BASE + "  new: {key: hunter2}\n";
        var problems = new LinkedHashMap<String, String>();
        problems.put(good + "\tbob: {key: hunter3}", "baton.yaml cannot be read: line 5");
        problems.put(good + "  bob: {key: $BOB_KEY}", "Write a variable as ${NAME}");
        problems.put(good + "  bob: {key: *hunter3}", "put the value in quotes");
        problems.put(good + "  bob: {key: !hunter3 }", "put the value in quotes");
        problems.put(good + "  bob: hunter3", "baton.api.tenants.bob");
        problems.put(good + "  bob: {key: hunter2}", "is also new's key");
        problems.put(good + "  bob:\n    key: ${NOT_SET}", "a variable that is not set");
        problems.put(good + "  bob: {key: hunter3, max-concurrent: 0}", "bob.max-concurrent is 0");
        problems.put(good + "  bob: {key: hunter3, priority: high}", "bob.priority is not valid");
        problems.put(good.replace("tenants", "tenats"), "Did you mean baton.api.tenants");
        problems.put(good.replace("${stubs}", "localhost"), "baton.discovery.urls wants");
        problems.put(good + "baton.models.stub.defaults.top-p: 7", "stub.defaults, 'top-p' must be from 0 to 1");
        problems.put(good + "baton.models.stub.chat-template: /no/such", "There is no such file");
        problems.put(good + "baton.models: {a.aliases: [c], b.aliases: [c]}", "already stands for the model a");
        problems.put("", "baton.yaml is empty");

        for (var problem : problems.entrySet()) {
            assertThat(edit(log, problem.getKey())).contains("edit is refused", problem.getValue());
            assertThat(List.of(status("ops-key"), status("hunter2"))).containsExactly(200, 401);
        }
        assertThat(log.getAll()).doesNotContain("hunter");
    }

    @Test
    void aFileThatIsNoLongerImportedMayBeDeleted(CapturedOutput log) throws IOException {
        Path more = Files.writeString(folder.resolve("more.yaml"), "baton.api.tenants.bob.key: bob-key");
        edit(log, BASE + "spring.config.import: " + more);
        assertThat(status("bob-key")).isEqualTo(200);
        Files.delete(more);

        edit(log, BASE);
        await().atMost(PATIENCE).until(() -> log.getOut().matches("(?s)(.*were reloaded){2}.*"));
        assertThat(status("bob-key")).isEqualTo(401);
    }

    @Test
    void aChangeThatHasNoEffectYetIsNamed(CapturedOutput log) throws IOException {
        edit(log, BASE + "baton.api.max-body-size: 1MB\nbaton.routing.defaultModel: stub\nbaton.api.keys: [late]");

        await().atMost(PATIENCE).until(() -> log.getOut().contains("after a restart: baton.api.max-body-size\n"));
        assertThat(log.getOut()).contains("overrides these changes: baton.api.keys[0]\n");
    }

    @Test
    void aSecondModelComesAndGoesAndNamesFindTheirModel(CapturedOutput log) throws IOException {
        try (StubWorker second = StubWorker.decode("decode-1")) {
            second.model = "Org/second-1.5";
            String both = BASE.replace("${stubs}", "${stubs}," + second.url());
            edit(log, both);
            await().atMost(PATIENCE).until(() -> modelFor(second.model).equals(second.model));
            error(ask("\"model\": \"any\""), 404, "model");

            edit(log, both + "baton.models.Org/second-1.5.aliases: [coder]\nbaton.routing.default-model: coder");
            assertThat(Stream.of("coder", "any", "", "stub").map(ReloadTest::modelFor))
                    .containsExactly(second.model, second.model, second.model, "stub");
            assertThat(json(frontend.send(request("ops-key", "/v1/models", null))
                                    .body())
                            .findValuesAsString("id"))
                    .containsExactly(second.model, "stub", "coder");

            edit(log, BASE);
            await().atMost(PATIENCE).until(() -> modelFor("any").equals("stub"));
            error(ask("\"model\": \"Org/second-1.5\""), 503, null);
        }
    }

    @Test
    void aModelsTemplateAndDefaultsServeWhereARequestIsSilent(CapturedOutput log) throws IOException {
        Path template = Files.writeString(
                folder.resolve("own.jinja"), "{{ enable_thinking }}/{{ reasoning_effort }}/{{ messages[0].content }}");
        String settings = BASE + "baton.models.stub:\n  chat-template: " + template + "\n  defaults: ";
        edit(log, settings + "{temperature: 0.5, top-k: 20, repetition-penalty: 1.5, thinking: false}");

        assertThat(prompt(RESPONSES, "{\"input\": \"Hi\"}")).endsWith("False//Hi");
        assertThat(frontend.lastGenerate().sampling())
                .extracting(Sampling::temperature, Sampling::topK, Sampling::repetitionPenalty)
                .containsExactly(0.5f, 20, 1.5f);
        assertThat(
                        prompt(
                                CHAT,
                                chat(
                                        "\"temperature\": 0, \"top_k\": null, \"repeat_penalty\": 2, \"reasoning_effort\": \"high\"")))
                .endsWith("/high/Hi")
                .doesNotContain("False");
        assertThat(frontend.lastGenerate().sampling())
                .extracting(Sampling::temperature, Sampling::topK, Sampling::repetitionPenalty)
                .containsExactly(0f, 20, 2f);
        assertThat(prompt(MESSAGES, chat("\"thinking\": {\"type\": \"enabled\"}")))
                .endsWith("True//Hi");

        edit(log, settings + "{thinking: true, reasoning-effort: low}");
        assertThat(prompt(CHAT, chat(""))).endsWith("True/low/Hi");
        assertThat(prompt(MESSAGES, chat("\"thinking\": {\"type\": \"disabled\"}")))
                .endsWith("False//Hi");
    }

    @Test
    void aModelNameThatNoWorkerHasIsPointedOut(CapturedOutput log) throws IOException {
        edit(log, BASE + "baton.models.stbu.defaults.temperature: 0");

        await().atMost(PATIENCE).until(() -> log.getOut().contains("name the model stbu, but the workers serve "));
    }
}
