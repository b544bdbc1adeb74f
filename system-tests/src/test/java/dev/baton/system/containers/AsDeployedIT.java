package dev.baton.system.containers;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.baton.system.deploy.Command;
import dev.baton.system.deploy.Manifest;
import dev.baton.system.stack.Client;
import dev.baton.system.stack.Service;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

/** The images, started as the GPU manifests and the Compose file start them. */
class AsDeployedIT {
    private static final long IPC_LOCK = 1 << 14;

    @BeforeAll
    static void buildImages() {
        Images.build();
    }

    @Test
    void theGpuManifestsCommandGivesAUserOtherThanRootTheRightToPinMemory() {
        List<String> command = Manifest.of("rdma")
                .workerContainers()
                .get(0)
                .path("command")
                .valueStream()
                .map(JsonNode::asString)
                .toList();
        String status = Command.start(
                        "docker run --rm --pull=never --cap-drop=ALL --cap-add=IPC_LOCK".split(" "),
                        "--entrypoint=" + command.get(0),
                        "baton-worker-cpu:" + Images.TAG,
                        command.subList(1, command.size() - 1).toArray(),
                        new String[] {"bash", "-c", "exec cat /proc/self/status"})
                .succeeds();

        assertThat(status).contains("Uid:\t10001", "CapEff:\t%016x".formatted(IPC_LOCK));
    }

    @Test
    void theComposeFileServesAndWantsAToken(@TempDir Path folder) throws IOException {
        Path mounts = Files.writeString(folder.resolve("mounts.yaml"), """
                services:
                  prefill: {volumes: ["%1$s:/opt/llama:ro"]}
                  decode: {volumes: ["%1$s:/opt/llama:ro"]}
                """.formatted(Images.llamaHome()));
        int port = Service.freePort();
        Object[] compose = {
            Command.tool("docker-compose"), "-p", "baton-" + port, "-f", "docker/compose.yaml", "-f", mounts
        };
        Map<String, String> environment = Map.of(
                "BATON_CLUSTER_TOKEN", "a token",
                "BATON_MODEL", "synthetic:tiny",
                "BATON_ENGINE_THREADS", "1",
                "BATON_CACHE_DIRECTORY", "/kv",
                "BATON_TAG", Images.TAG,
                "BATON_PORT", Integer.toString(port));
        Function<String, Command> run = words -> Command.start(environment, compose, words.split(" "));

        assertThat(Command.start(compose, "config").fails()).contains("BATON_CLUSTER_TOKEN");
        try {
            run.apply("up --wait").succeeds();
            Command.start("scripts/test-inference.sh", "http://127.0.0.1:" + port, "--expect-transport", "tcp")
                    .succeeds();
            await().atMost(Service.PATIENCE)
                    .untilAsserted(() -> assertThat(new Client("http://127.0.0.1:" + port)
                                    .get("/v1/cluster")
                                    .ok()
                                    .path("workers"))
                            .hasSize(2)
                            .allMatch(worker -> worker.at("/cache/disk_bytes").asLong() > 0));
        } finally {
            System.out.println(run.apply("logs").succeeds());
            run.apply("down --volumes --timeout 0").succeeds();
        }
    }
}
