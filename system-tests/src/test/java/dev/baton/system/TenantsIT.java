package dev.baton.system;

import static dev.baton.system.stack.Requests.COMPLETIONS;
import static dev.baton.system.stack.Requests.greedy;
import static dev.baton.system.stack.Requests.streamed;
import static dev.baton.system.stack.Requests.tokens;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.baton.system.stack.Client;
import dev.baton.system.stack.Lines;
import dev.baton.system.stack.Service;
import dev.baton.system.stack.Stack;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

/** Tenants from a settings file, on real workers. The benchmark {@code flood} has the times. */
class TenantsIT {
    private static final String TENANTS = """
            logging.structured.format.console: logstash
            baton.api.tenants:
              ops: {key: ops, admin: true}
              loud: {key: loud}
              quiet: {key: quiet}
            """;

    @TempDir
    private static Path folder;

    private static Path file;
    private static Stack stack;

    @AutoClose("shutdownNow")
    private final ExecutorService clients = Executors.newCachedThreadPool();

    @BeforeAll
    static void start() throws IOException {
        file = Files.writeString(folder.resolve("baton.yaml"), TENANTS + "  leaver: {key: leaver}\n");
        stack = Stack.builder()
                .everyWorker("--baton.engine.context=8192")
                .frontend("--baton.config=" + file)
                .start();
    }

    @AfterAll
    static void stop() {
        if (stack != null) {
            stack.close();
        }
    }

    private static Client as(String key) {
        return new Client(stack.url(), "x-api-key", key);
    }

    private static int cachedTokens(String key, Object request) {
        return as(key).post(COMPLETIONS, request)
                .ok()
                .at("/usage/prompt_tokens_details/cached_tokens")
                .asInt();
    }

    @Test
    void aTenantsPromptPassesAnothersFlood() {
        List<CompletableFuture<Client.Reply>> flood = IntStream.range(0, 24)
                .mapToObj(i -> CompletableFuture.supplyAsync(
                        () -> as("loud").post(COMPLETIONS, greedy(tokens(100 + i, 4000), 1)), clients))
                .toList();
        await().atMost(Service.PATIENCE)
                .until(() -> as("ops").metric("baton_open_requests")
                                + flood.stream()
                                        .filter(CompletableFuture::isDone)
                                        .count()
                        >= flood.size());

        as("quiet").post(COMPLETIONS, greedy(tokens(50, 4000), 1)).ok();

        assertThat(flood).filteredOn(reply -> !reply.isDone()).hasSizeGreaterThan(6);
        flood.forEach(reply -> reply.join().ok());
    }

    @Test
    void aPromptIsCachedForItsTenantAloneAndTheJsonLogSaysSo() {
        Object request = greedy(tokens(7, 600), 1);
        cachedTokens("loud", request);

        assertThat(cachedTokens("quiet", request)).isZero();
        int cached = cachedTokens("loud", request);
        assertThat(cached).isGreaterThan(500);
        await().atMost(Service.PATIENCE)
                .untilAsserted(() -> assertThat(stack.frontend()
                                .log()
                                .lines()
                                .filter(line -> line.endsWith("}"))
                                .map(Client.JSON::readTree))
                        .anyMatch(line -> line.path("tenant").asString("").equals("loud")
                                && line.path("cached_tokens").intValue(0) == cached));
    }

    @Test
    void aRevokedKeyStopsWorkingAndItsStreamGoesOnToTheEnd() throws IOException {
        Object request = streamed(greedy(tokens(9, 4), 8000, "stream_options", Map.of("include_usage", true)));
        try (Lines stream = as("leaver").stream(COMPLETIONS, request)) {
            Files.writeString(file, TENANTS);
            await().atMost(Service.PATIENCE).until(() -> as("leaver").answers("/v1/models", 401));

            List<JsonNode> rest = stream.rest();
            assertThat(rest.get(rest.size() - 1).at("/usage/completion_tokens").asInt(0))
                    .isEqualTo(8000);
        }
    }
}
