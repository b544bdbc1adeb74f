package dev.baton.system.deploy;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The manifests and their scripts, against a real API server. */
class KubernetesIT {
    private static ApiServer server;

    /** A copy of what the scripts edit. */
    @TempDir
    Path copy;

    @BeforeAll
    static void startServer(@TempDir Path folder) throws Exception {
        server = new ApiServer(folder);
        server.awaitReady();
    }

    @AfterAll
    static void stopServer() {
        if (server != null) {
            server.close();
        }
    }

    @BeforeEach
    void copyManifests() {
        Command.start("cp", "-R", "kubernetes", "scripts", copy).succeeds();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "common/configmap",
                "tcp/deployment",
                "laptop/deployment",
                "ucx/deployment",
                "rdma/deployment",
                "xgmi/deployment"
            })
    void everyManifestIsValidAndDrawsNoWarning(String file) {
        assertThat(validate("-f", "kubernetes/" + file + ".yaml").succeeds()).contains("(server dry run)");
    }

    @ParameterizedTest
    @ValueSource(strings = {"trtllm-ucx", "vllm-ucx", "sglang-mooncake", "sglang-mori"})
    void everyEngineOverlayIsValidWithAndWithoutTheOptInComponents(String overlay) throws IOException {
        assertThat(validate("-k", "kubernetes/" + overlay).succeeds())
                .contains("deployment.apps/" + overlay + " created (server dry run)");

        edit(overlay + "/kustomization.yaml", "  - ../components/rdma-device\n", "");
        edit(
                overlay + "/kustomization.yaml",
                "images",
                String.join("\n  - ../components/", "rdma-device", "privileged", "model-claim", "images"));

        assertThat(validate("-k", copy.resolve("kubernetes/" + overlay), "-o", "yaml")
                        .succeeds())
                .contains("privileged: true", "claimName: baton-models", "rdma/hca: \"1\"");
    }

    @Test
    void validationCatchesAMisspeltField() throws IOException {
        Path file = edit("tcp/deployment.yaml", "livenessProbe", "livelinessProbe");

        assertThat(validate("-f", file).fails()).contains("unknown field");
    }

    @Test
    void theCpuDeploymentMeetsTheRestrictedPodSecurityStandard() {
        server.kubectl("create", "namespace", "strict").succeeds();
        server.kubectl("label", "namespace", "strict", "pod-security.kubernetes.io/warn=restricted")
                .succeeds();

        validate("-n", "strict", "-f", "kubernetes/tcp/deployment.yaml").succeeds();
        assertThat(validate("-n", "strict", "-f", "kubernetes/ucx/deployment.yaml")
                        .fails())
                .contains("IPC_LOCK");
    }

    @Test
    void theOptInComponentsApply() throws IOException {
        edit(
                "ucx/kustomization.yaml",
                "../components/images",
                String.join(
                        "\n  - ../components/",
                        "../components/rdma-device",
                        "privileged",
                        "model-claim",
                        "kv-claim",
                        "config-file",
                        "images"));

        assertThat(validate("-k", copy.resolve("kubernetes/ucx"), "-o", "yaml").succeeds())
                .contains(
                        "privileged: true",
                        "claimName: baton-models",
                        "claimName: baton-kv",
                        "BATON_CACHE_DIRECTORY",
                        "rdma/hca: \"1\"")
                .containsOnlyOnce("secretName: baton-config");
    }

    @Test
    void theRenderedFilesAreCurrentAndAStaleOneIsNoticed() throws IOException {
        Path render = copy.resolve("kubernetes/render.sh");
        Command.start(server.environment(), render, "--check").succeeds();

        edit("base/decode.yaml", "maxReplicas: 4", "maxReplicas: 5");

        assertThat(Command.start(server.environment(), render, "--check").fails())
                .contains("is stale");
    }

    @Test
    void setUpNamesImagesAndModelAndMakesTheTokenOnce() {
        String output = setUp(Map.of(), "--registry", "images.example:5000/team", "--model", "hf:a/b:c.gguf")
                .succeeds();
        String token = secret("cluster-token");
        setUp(Map.of("BATON_API_KEYS", "one,two"), "--tag", "1.10").succeeds();

        assertThat(token).matches("[0-9a-f]{64}").isEqualTo(secret("cluster-token"));
        assertThat(output).doesNotContain(token);
        assertThat(secret("api-keys")).isEqualTo("one,two");
        assertThat(copy.resolve("kubernetes/common/configmap.yaml")).content().contains("\"hf:a/b:c.gguf\"");
        assertThat(copy.resolve("kubernetes/xgmi/deployment.yaml"))
                .content()
                .contains("images.example:5000/team/baton-worker-rocm:1.10", "team/baton-frontend:1.10");
    }

    @Test
    void aNewSetUpIsEncryptedAndStaysSoFromAFreshCheckout() throws IOException {
        forgetSetUp();
        setUp(Map.of()).succeeds();
        String certificates = certificates();
        copyManifests();
        setUp(Map.of(), "--tag", "2.0").succeeds();

        assertThat(certificates).contains("ca.crt", "tls.crt", "tls.key").isEqualTo(certificates());
        for (String overlay : List.of("tcp", "laptop", "ucx", "rdma", "xgmi")) {
            String applied = validate("-f", rendered(overlay), "-o", "yaml").succeeds();
            assertThat(applied.split("name: BATON_TLS_DIRECTORY", -1))
                    .as(overlay)
                    .hasSize(1 + 3);
            assertThat(applied.split("scheme: HTTPS", -1))
                    .as("three probes of two workers")
                    .hasSize(1 + 6);
            assertThat(Manifest.parse(Files.readString(rendered(overlay))).pods())
                    .allSatisfy(pod -> assertThat(pod.at("/spec/volumes").findValuesAsString("key"))
                            .as("a frontend's part of the Secret; a worker has it all")
                            .isEqualTo(pod.at("/metadata/labels").has("baton/tier") ? List.of() : List.of("ca.crt")));
        }
    }

    @Test
    void aSetUpFromBeforeEncryptionIsSwitchedOnlyWhenAsked() {
        forgetSetUp();
        server.kubectl("create", "secret", "generic", "baton", "--from-literal=cluster-token=old")
                .succeeds();

        assertThat(rendered("tcp")).content().doesNotContain("TLS");
        setUp(Map.of(), "--tag", "2.0").succeeds();
        assertThat(rendered("tcp")).content().doesNotContain("TLS");

        server.kubectl("patch", "secret", "baton", "-p", "{\"data\": {\"cluster-token\": null}}")
                .succeeds();
        setUp(Map.of()).succeeds();
        assertThat(rendered("tcp")).content().as("with a new token").doesNotContain("TLS");

        setUp(Map.of(), "--encryption", "on").succeeds();
        assertThat(rendered("tcp")).content().contains("BATON_TLS_DIRECTORY");

        setUp(Map.of(), "--encryption", "off").succeeds();
        setUp(Map.of()).succeeds();
        assertThat(rendered("tcp")).content().doesNotContain("TLS");
    }

    @Test
    void setUpPreparesTheEngineOverlays() {
        setUp(Map.of(), "--engine-model", "hf:Org/Big_Model-3.1", "--tag", "2.0")
                .succeeds();
        String key = secret("transfer-key");
        setUp(Map.of()).succeeds();

        assertThat(key).matches("[0-9a-f]{64}").isEqualTo(secret("transfer-key"));
        assertThat(key).isNotEqualTo(secret("cluster-token"));
        assertThat(copy.resolve("kubernetes/common/configmap.yaml"))
                .content()
                .contains("ENGINE_MODEL: \"Org/Big_Model-3.1\"", "ENGINE_MODEL_NAME: \"big-model-3-1\"")
                .containsOnlyOnce("Big_Model");
        assertThat(server.kubectl("kustomize", copy.resolve("kubernetes/vllm-ucx"))
                        .succeeds())
                .contains("image: baton-frontend:2.0", "image: vllm/vllm-openai:v");
    }

    @ParameterizedTest
    @ValueSource(strings = {"--registry", "--tag", "--model", "--engine-model", "--encryption"})
    void setUpRefusesAValueThatWouldBreakTheFiles(String option) {
        assertThat(setUp(Map.of(), option, "/a\"b|c").fails()).contains("is not");
        Command.start("diff", "-r", "kubernetes", copy.resolve("kubernetes")).succeeds();
    }

    @Test
    void theSmokeTestNamesADeploymentThatIsNotThere() {
        assertThat(Command.start(server.environment(), "scripts/test-inference.sh", "baton-none")
                        .fails())
                .contains("not found", "baton-none");
    }

    private static Command validate(Object... source) {
        return server.kubectl("apply", "--dry-run=server", "--validate=strict", "--warnings-as-errors", source);
    }

    private Path edit(String name, String from, String to) throws IOException {
        Path file = copy.resolve("kubernetes").resolve(name);
        return Files.writeString(file, Files.readString(file).replace(from, to));
    }

    private Command setUp(Map<String, String> variables, String... options) {
        var environment = new HashMap<>(server.environment());
        environment.put("HF_TOKEN", "");
        environment.putAll(variables);
        return Command.start(environment, copy.resolve("scripts/setup-kubernetes.sh"), options);
    }

    private Path rendered(String overlay) {
        return copy.resolve("kubernetes/" + overlay + "/deployment.yaml");
    }

    private static void forgetSetUp() {
        server.kubectl("delete", "secret", "baton", "baton-tls", "--ignore-not-found")
                .succeeds();
    }

    private static String certificates() {
        return server.kubectl("get", "secret", "baton-tls", "-o", "jsonpath={.data}")
                .succeeds();
    }

    private static String secret(String key) {
        String encoded = server.kubectl("get", "secret", "baton", "-o", "jsonpath={.data." + key + "}")
                .succeeds();
        return new String(Base64.getDecoder().decode(encoded), UTF_8);
    }
}
