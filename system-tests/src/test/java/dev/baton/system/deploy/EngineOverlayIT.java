package dev.baton.system.deploy;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.system.stack.Client;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.FieldSource;
import org.yaml.snakeyaml.Yaml;
import tools.jackson.databind.JsonNode;

/** That the objects of the vLLM, SGLang and TensorRT-LLM overlays fit one another. No engine runs here. */
class EngineOverlayIT {
    static final List<String> OVERLAYS = List.of("trtllm-ucx", "vllm-ucx", "sglang-mooncake", "sglang-mori");

    private static final Map<String, Manifest> RENDERED = new HashMap<>();
    private static final int DRAIN_SECONDS = 60;

    /** Takes a moment to drain, so that a script that does not wait for it is found out. */
    private static final String SLOW_TO_STOP = """
            port=$(printf '%s\\n' "$@" | sed -n 's/^--port=//p')
            trap 'sleep 0.5; echo "drained $port"; exit 0' TERM
            echo "started $port as $$: $*"
            while :; do sleep 0.1; done
            """;

    @TempDir
    Path folder;

    @ParameterizedTest
    @CsvSource({
        "trtllm-ucx, trtllm, trtllm",
        "vllm-ucx, vllm, nixl",
        "sglang-mooncake, sglang, mooncake",
        "sglang-mori, sglang, mori"
    })
    void theFrontendHasTheNameAndLabelsThatTheSmokeTestReads(String overlay, String engine, String transport) {
        Manifest manifest = manifest(overlay);

        assertThat(manifest.named("Deployment", overlay)
                        .at("/metadata/labels/baton~1transport")
                        .asString())
                .isEqualTo(transport);
        assertThat(manifest.all("Deployment"))
                .map(deployment -> deployment
                        .at("/metadata/labels/app.kubernetes.io~1instance")
                        .asString())
                .containsOnly(overlay);
        assertThat(manifest.all("HorizontalPodAutoscaler"))
                .map(scaler -> scaler.at("/spec/scaleTargetRef/name").asString())
                .containsExactly(overlay);
        assertThat(setting(overlay, "engine")).isEqualTo(engine);
    }

    @ParameterizedTest
    @FieldSource("OVERLAYS")
    void theFrontendFindsEachRoleOnItsPortAndWithItsModel(String overlay) {
        Manifest manifest = manifest(overlay);
        for (String role : List.of("prefill", "decode")) {
            String[] address = setting(overlay, role).split(":");
            JsonNode service = manifest.named("Service", address[0]).path("spec");

            assertThat(address[0]).endsWith(role);
            assertThat(service.path("clusterIP").asString()).isEqualTo("None");
            assertThat(service.has("publishNotReadyAddresses"))
                    .as("only DNS tells that an engine is ready")
                    .isFalse();
            assertThat(manifest.selected(service.path("selector")))
                    .singleElement()
                    .satisfies(pod -> {
                        assertThat(pod.findValuesAsString("containerPort")).contains(address[1]);
                        assertThat(String.join(" ", Launch.of(manifest, pod).words()))
                                .contains(
                                        "--port=" + address[1],
                                        setting(overlay, "files").substring("hf:".length()));
                    });
        }
    }

    @ParameterizedTest
    @FieldSource("OVERLAYS")
    void onlyTheDeploymentsOwnPodsReachItsWorkers(String overlay) {
        Manifest manifest = manifest(overlay);
        JsonNode policy = manifest.named("NetworkPolicy", overlay + "-workers").path("spec");

        assertThat(manifest.selected(policy.at("/podSelector/matchLabels"))).isEqualTo(workers(overlay));
        assertThat(policy.findValues("from"))
                .flatMap(peers -> peers.valueStream().toList())
                .allSatisfy(peer -> assertThat(peer.at("/podSelector/matchLabels/app.kubernetes.io~1instance")
                                .asString(""))
                        .isEqualTo(overlay))
                .flatMap(peer -> manifest.selected(peer.at("/podSelector/matchLabels")))
                .containsExactlyInAnyOrderElementsOf(manifest.pods());
    }

    @ParameterizedTest
    @FieldSource("OVERLAYS")
    void workersHaveABudgetAndTimeToDrainAndReportNoUsage(String overlay) {
        Manifest manifest = manifest(overlay);

        assertThat(manifest.all("PodDisruptionBudget"))
                .flatMap(budget -> manifest.selected(budget.at("/spec/selector/matchLabels")))
                .containsExactlyInAnyOrderElementsOf(manifest.pods());
        assertThat(workers(overlay)).isNotEmpty().allSatisfy(pod -> {
            assertThat(pod.at("/spec/terminationGracePeriodSeconds").asInt())
                    .isGreaterThan(pod.findValue("preStop").at("/sleep/seconds").asInt() + DRAIN_SECONDS);
            assertThat(Launch.of(manifest, pod).environment()).containsEntry("DO_NOT_TRACK", "1");
            assertThat(pod.findValues("privileged")).isEmpty();
        });
    }

    @ParameterizedTest
    @CsvSource({"prefill, kv_producer", "decode, kv_consumer"})
    void vllmTakesItsRoleAndTheUcxSettingsAndAdvertisesItsPod(String role, String kvRole) {
        Launch worker = launch("vllm-ucx", "-" + role);
        JsonNode transfer =
                Client.JSON.readTree(worker.words().get(worker.words().indexOf("--kv-transfer-config") + 1));

        assertThat(transfer.path("kv_role").asString()).isEqualTo(kvRole);
        assertThat(transfer.at("/kv_connector_extra_config/backends/0").asString())
                .isEqualTo("UCX");
        assertThat(worker.environment()).containsEntry("VLLM_NIXL_SIDE_CHANNEL_HOST", Launch.POD_IP);
        assertThat(worker.option("--shutdown-timeout")).asInt().isBetween(1, DRAIN_SECONDS);
    }

    @Test
    void tensorRtLlmReadsTheFrontendsKeyFromItsFile() throws IOException {
        Launch worker = launch("trtllm-ucx", "-decode");
        String output = start(worker, "trtllm-serve", "cat \"${2#--config=}\"").succeeds();

        assertThat(new Yaml().<Map<String, Object>>load(output))
                .containsEntry("internal_request_auth_key", Launch.secret("transfer-key"))
                .containsKey("cache_transceiver_config");
        assertThat(setting("trtllm-ucx", "transfer-key")).isEqualTo("${TRANSFER_KEY}");
        assertThat(launch("trtllm-ucx", "").environment()).containsEntry("TRANSFER_KEY", Launch.secret("transfer-key"));
        assertThat(setting("trtllm-ucx", "context-size")).isEqualTo(worker.option("--max_seq_len"));
    }

    @Test
    void theMoriPairDrainsBothWorkersOnSigterm() throws IOException {
        try (Command pair = startPair()) {
            pair.handle().destroy();

            assertThat(pair.fails())
                    .containsPattern("started 8100 .*streaming-output.*=mori .*=prefill .*--base-gpu-id=0")
                    .containsPattern("started 8200 .*streaming-output.*=mori .*=decode .*--base-gpu-id=1")
                    .contains("drained 8100", "drained 8200");
        }
    }

    @Test
    void theMoriPairEndsWhenOneWorkerDies() throws IOException {
        try (Command pair = startPair()) {
            long prefill = Long.parseLong(pair.output().replaceFirst("(?s).*started 8100 as (\\d+).*", "$1"));
            ProcessHandle.of(prefill).orElseThrow().destroyForcibly();

            assertThat(pair.fails()).contains("drained 8200");
        }
    }

    private Command startPair() throws IOException {
        return start(launch("sglang-mori", "-pair"), "python3", SLOW_TO_STOP)
                .awaitOutput("started 8100")
                .awaitOutput("started 8200");
    }

    /** Runs a container's command, with a script in the place of the engine's program, and a /tmp of its own. */
    private Command start(Launch launch, String program, String script) throws IOException {
        Path standIn = Files.writeString(folder.resolve(program), "#!/bin/sh\n" + script);
        assertThat(standIn.toFile().setExecutable(true)).isTrue();
        var environment = new HashMap<>(launch.environment());
        environment.put("PATH", folder + File.pathSeparator + System.getenv("PATH"));
        return Command.start(
                environment,
                launch.words().stream()
                        .map(word -> word.replace("/tmp/", folder + "/"))
                        .toArray());
    }

    private static Manifest manifest(String overlay) {
        return RENDERED.computeIfAbsent(overlay, Manifest::render);
    }

    private static List<JsonNode> workers(String overlay) {
        return manifest(overlay).pods().stream()
                .filter(pod -> pod.at("/metadata/labels").has("baton/tier"))
                .toList();
    }

    private static Launch launch(String overlay, String suffix) {
        Manifest manifest = manifest(overlay);
        return Launch.of(
                manifest, manifest.named("Deployment", overlay + suffix).at("/spec/template"));
    }

    private static String setting(String overlay, String key) {
        Launch frontend = launch(overlay, "");
        return frontend.option("--baton.models." + frontend.environment().get("ENGINE_MODEL_NAME") + "." + key);
    }
}
