package dev.baton.system.containers;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.baton.engine.source.SyntheticModel;
import dev.baton.system.stack.Lines;
import dev.baton.system.stack.Service;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.io.TempDir;
import org.testcontainers.utility.MountableFile;
import tools.jackson.databind.JsonNode;

/** Each service in a container of its own. The cases share a cluster; their order only saves starts. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class ContainerFaultsIT {
    private static final String PREFILL = "prefill-a";
    /** More than a block, and less than a chunk, so that either role reads it in one batch. */
    private static final List<Integer> PROMPT =
            IntStream.range(300, 400).boxed().toList();

    private static final int LONG_ANSWER = 5000;

    private static ContainerCluster cluster;
    private static String rightAnswer;

    @BeforeAll
    static void startCluster() {
        Images.build();
        cluster = new ContainerCluster();
        cluster.add(PREFILL);
        cluster.add("decode-a");
        cluster.startFrontend();
        await().atMost(Service.PATIENCE).until(() -> cluster.client().answers("/health", 200));
        JsonNode alone = complete("never");
        assertThat(alone.at("/baton/transport").asString()).isEqualTo("none");
        rightAnswer = alone.at("/choices/0/text").asString();
        assertThat(rightAnswer).isNotBlank();
    }

    @AfterAll
    static void stopCluster() {
        if (cluster != null) {
            cluster.close();
        }
    }

    @Test
    @Order(1)
    void autoDegradesToTcpAndTheAnswerIsThatOfOneWorkerAlone() {
        JsonNode report = awaitHandOver();

        assertThat(report.path("transport").asString()).isEqualTo("tcp");
        assertThat(report.path("transferred_tokens").asInt()).isEqualTo(PROMPT.size() - 1);
        assertThat(report.path("decode_prompt_tokens").asInt()).isEqualTo(1);
        assertThat(cluster.log(PREFILL)).containsPattern("(?i)WARN.*tcp.*shm");
    }

    @Test
    @Order(2)
    void aPausedPrefillWorkerIsPassedOverAndUsedAgainOnceItWakes() {
        awaitHandOver();
        cluster.whilePaused(PREFILL, ContainerFaultsIT::assertDecodeAnswersAlone);
        awaitHandOver();
    }

    @Test
    @Order(3)
    void aCutNetworkIsSurvivedAndUsedAgainOnceItIsBack() {
        awaitHandOver();
        cluster.whileCutOff(PREFILL, ContainerFaultsIT::assertDecodeAnswersAlone);
        awaitHandOver();
    }

    @Test
    @Order(4)
    void aWorkerThatAppearsInDnsGetsRequests() {
        cluster.add("decode-b");

        await().atMost(Service.PATIENCE)
                .until(() -> rightReport().path("decode_worker").asString().equals("decode-b"));
    }

    @Test
    @Order(5)
    void aStreamOutlivesItsDecodeWorker() {
        cluster.add("decode-b");
        cluster.awaitWorker("id", "decode-b");
        Map<String, Object> request = request("always", LONG_ANSWER);
        request.putAll(Map.of("stream", true, "stream_options", Map.of("include_usage", true)));

        try (Lines stream = cluster.client().stream("/v1/completions", request)) {
            var text = new StringBuilder(stream.next().at("/choices/0/text").asString());
            String victim = cluster.awaitWorker("generating", "1").path("id").asString();
            cluster.kill(victim);
            List<JsonNode> rest = stream.rest();

            rest.forEach(chunk -> text.append(chunk.at("/choices/0/text").asString("")));
            JsonNode report = rest.get(rest.size() - 2).path("baton");
            assertThat(rest.get(rest.size() - 1).at("/usage/completion_tokens").asInt(0))
                    .isEqualTo(LONG_ANSWER);
            assertThat(report.path("attempts").asInt()).isGreaterThan(1);
            assertThat(report.path("decode_worker").asString()).isNotEqualTo(victim);
            assertThat(text).startsWith(rightAnswer.substring(0, rightAnswer.length() / 2));
        }
    }

    @Test
    @Order(6)
    void aKilledPrefillWorkerCostsNoAnswer() {
        awaitHandOver();
        cluster.kill(PREFILL);
        assertDecodeAnswersAlone();
    }

    @Test
    @Order(7)
    void aWorkerWithOtherWeightsIsNeverPairedAndTheFieldIsNamed(@TempDir Path folder) throws IOException {
        Path model = SyntheticModel.TINY.write(folder.resolve("other.gguf"), SyntheticModel.DEFAULT_SEED + 1);
        cluster.add(
                "prefill-other",
                worker -> worker.withEnv("BATON_MODEL", "/models/other.gguf")
                        .withCopyFileToContainer(MountableFile.forHostPath(model, 0644), "/models/other.gguf"));

        // It may have the address of a worker that has just left DNS, and then shows as unlisted until the next
        // look-up.
        await().atMost(Service.PATIENCE)
                .untilAsserted(() -> assertThat(cluster.awaitWorker("id", "prefill-other")
                                .path("reason")
                                .asString())
                        .contains("weights differs"));
        assertNeverServes("prefill-other");
    }

    @Test
    @Order(8)
    void aWorkerWithAnotherTokenIsShownAndNeverUsed() {
        cluster.add("prefill-stranger", worker -> worker.withEnv("BATON_CLUSTER_TOKEN", "another token"));

        assertThat(cluster.awaitWorker("state", "unauthorized").path("reason").asString())
                .contains("cluster-token");
        assertNeverServes("prefill-stranger");
    }

    /** Over several of the frontend's polls, so that it has had every chance to try. */
    private static void assertNeverServes(String worker) {
        Instant end = Instant.now().plusSeconds(3);
        await().atMost(Service.PATIENCE).until(() -> {
            assertThat(rightReport().path("prefill_worker").asString("")).isNotEqualTo(worker);
            return Instant.now().isAfter(end);
        });
        cluster.kill(worker);
    }

    private static JsonNode awaitHandOver() {
        cluster.add(PREFILL);
        return await().atMost(Service.PATIENCE)
                .until(
                        ContainerFaultsIT::rightReport,
                        report -> report.path("prefill_worker").asString("").equals(PREFILL));
    }

    private static void assertDecodeAnswersAlone() {
        JsonNode report = rightReport();

        assertThat(report.path("transport").asString()).isEqualTo("none");
        assertThat(report.path("decode_prompt_tokens").asInt()).isEqualTo(PROMPT.size());
    }

    /** Whatever else has gone wrong, no answer may be. */
    private static JsonNode rightReport() {
        JsonNode reply = complete("always");
        assertThat(reply.at("/choices/0/text").asString()).isEqualTo(rightAnswer);
        return reply.path("baton");
    }

    private static JsonNode complete(String remotePrefill) {
        return cluster.client()
                .post("/v1/completions", request(remotePrefill, 16))
                .ok();
    }

    private static Map<String, Object> request(String remotePrefill, int tokens) {
        var request = new HashMap<String, Object>(Map.of("prompt", PROMPT, "max_tokens", tokens));
        request.putAll(Map.of("temperature", 0, "ignore_eos", true, "baton", Map.of("remote_prefill", remotePrefill)));
        return request;
    }
}
