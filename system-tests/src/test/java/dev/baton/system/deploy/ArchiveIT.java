package dev.baton.system.deploy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.baton.engine.Llama;
import dev.baton.system.stack.Client;
import dev.baton.system.stack.Service;
import dev.baton.testing.Suite;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The release archive, unpacked away from the checkout. */
class ArchiveIT {
    private static final String NAME = "baton-" + System.getProperty("baton.version");
    private static final Map<String, String> ENVIRONMENT = Map.of(
            "BATON_CLUSTER_TOKEN", "a token for tests",
            "BATON_API_KEYS", "key",
            "BATON_MODEL", "synthetic:tiny",
            "BATON_ENGINE_THREADS", "1",
            "BATON_TRANSFER_TRANSPORT", "tcp",
            "BATON_WORKER_TRANSFER_PORT", "0");

    @TempDir
    Path folder;

    @Test
    void oneCommandForEachRoleMakesACluster() throws IOException {
        Path archive = Suite.projectRoot().resolve("distribution/target/" + NAME + ".tar.gz");
        Suite.require(Files.exists(archive), "the archive is not built: run mvn verify in the root");
        Suite.require(Llama.isInstalled(), "llama.cpp is not installed: run scripts/install-llama.sh");
        Path home = Files.createDirectory(folder.resolve("with a space"));
        Command.start("tar", "-xzf", archive, "-C", home).succeeds();
        Path bin = home.resolve(NAME + "/bin");
        Path baton = Files.createSymbolicLink(folder.resolve("baton"), bin.resolve("baton"));
        int prefillPort = Service.freePort();
        int decodePort = Service.freePort();
        int port = Service.freePort();
        String url = "http://127.0.0.1:" + port;

        try (Command prefill = start(baton, "prefill", "--baton.worker.port=" + prefillPort);
                Command decode = start(baton, "decode", "--baton.worker.port=" + decodePort);
                Command frontend = start(
                        baton,
                        "frontend",
                        "--server.port=" + port,
                        "--baton.discovery.min-workers=2",
                        "--baton.discovery.urls=http://127.0.0.1:%d,http://127.0.0.1:%d"
                                .formatted(prefillPort, decodePort))) {
            await().atMost(Service.PATIENCE)
                    .failFast(() -> assertThat(Stream.of(prefill, decode, frontend)
                                    .filter(service -> !service.handle().isAlive())
                                    .map(Command::output))
                            .isEmpty())
                    .until(() -> new Client(url).answers("/health", 200));

            Path smokeTest = bin.resolve("test-inference.sh");
            assertThat(Command.start(smokeTest, url).fails()).contains("BATON_API_KEY");
            Command.start(Map.of("BATON_API_KEY", "key"), smokeTest, url, "--expect-transport", "tcp")
                    .succeeds();
        }
    }

    private Command start(Path baton, String... arguments) {
        return Command.start(ENVIRONMENT, "sh", "-c", "cd \"$0\" && exec \"$@\"", folder, baton, arguments);
    }
}
