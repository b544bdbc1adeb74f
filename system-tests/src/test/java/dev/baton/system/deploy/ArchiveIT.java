package dev.baton.system.deploy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.baton.engine.Llama;
import dev.baton.settings.Catalogue;
import dev.baton.system.stack.Client;
import dev.baton.system.stack.Service;
import dev.baton.testing.Suite;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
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
    static Path folder;

    private static Path home;

    @BeforeAll
    static void unpack() throws IOException {
        Path archive = Suite.projectRoot().resolve("distribution/target/" + NAME + ".tar.gz");
        Suite.require(Files.exists(archive), "the archive is not built: run mvn verify in the root");
        Suite.require(Llama.isInstalled(), "llama.cpp is not installed: run scripts/install-llama.sh");
        Path parent = Files.createDirectory(folder.resolve("with a space"));
        Command.start("tar", "-xzf", archive, "-C", parent).succeeds();
        home = parent.resolve(NAME);
    }

    @Test
    void hasAUnitForEachRole() {
        assertThat(Catalogue.ROLES)
                .allSatisfy(role -> assertThat(home.resolve("systemd/baton-" + role + ".service"))
                        .content()
                        .contains("bin/baton " + role + " --config"));
    }

    @Test
    void oneCommandForEachRoleMakesACluster() throws IOException {
        Path baton = link("baton");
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

            Path smokeTest = home.resolve("bin/test-inference.sh");
            assertThat(Command.start(smokeTest, url).fails()).contains("BATON_API_KEY");
            Command.start(Map.of("BATON_API_KEY", "key"), smokeTest, url, "--expect-transport", "tcp")
                    .succeeds();
            assertThat(Command.start(Map.of("BATON_API_KEY", "key"), baton, "status", "127.0.0.1:" + port + "/v1/")
                            .succeeds())
                    .containsPattern("prefill +ready +\\S+ +0 +0 +0/\\d+ +tcp +http://127.0.0.1:" + prefillPort);
        }
    }

    @Test
    void theLauncherTakesItsPortKeysAndEncryptionFromAFile() throws IOException {
        Suite.requireProgram("openssl");
        int port = Service.freePort();
        String url = "https://127.0.0.1:" + port;
        inFolder(Map.of(), home.resolve("bin/make-certificates.sh"), "tls").succeeds();
        String selfSigned = "openssl req -x509 -newkey rsa:2048 -nodes -keyout api.key -out api.crt -subj /CN=api"
                + " -addext subjectAltName=IP:127.0.0.1";
        inFolder(Map.of(), (Object) selfSigned.split(" ")).succeeds();
        Files.writeString(folder.resolve("my.yaml"), """
                server.port: %d
                baton:
                  model: synthetic:tiny
                  tls.directory: tls
                  api.tenants:
                    user: {key: plain}
                    ops: {key: admin, admin: true}
                """.formatted(port));

        try (Command launcher = inFolder(
                Map.of(),
                link("run-local.sh"),
                "--config=my.yaml",
                "--threads=1",
                "--frontend-set=server.ssl.certificate=api.crt",
                "--frontend-set=server.ssl.certificate-private-key=api.key")) {
            assertThat(launcher.awaitOutput("\"stream\": true}'").output())
                    .contains("Baton is ready. The cluster page is at " + url, "Bearer $BATON_API_KEY");

            Path smokeTest = home.resolve("bin/test-inference.sh");
            inFolder(Map.of("BATON_API_KEY", "plain", "CURL_CA_BUNDLE", "api.crt"), smokeTest, url)
                    .succeeds();
            assertThat(status(url, "admin", "api.crt").succeeds()).contains("prefill-1", "decode-1");
            assertThat(status(url, "plain", "api.crt").fails()).contains("only to admins");
            assertThat(status(url, "admin", "tls/ca.crt").fails()).contains("not trusted", "SSL_CERT_FILE");
            launcher.handle().destroy();
            launcher.status();
        }
    }

    private Command status(String url, String key, String authority) {
        return inFolder(
                Map.of("BATON_API_KEY", key, "SSL_CERT_FILE", authority), home.resolve("bin/baton"), "status", url);
    }

    private Path link(String command) throws IOException {
        return Files.createSymbolicLink(folder.resolve(command), home.resolve("bin/" + command));
    }

    /** With the sample file as it is shipped, as the systemd units start it. */
    private Command start(Path baton, String... arguments) {
        return inFolder(ENVIRONMENT, baton, arguments, "--config", home.resolve("config/baton.yaml"));
    }

    private Command inFolder(Map<String, String> environment, Object... words) {
        return Command.start(environment, "sh", "-c", "cd \"$0\" && exec \"$@\"", folder, words);
    }
}
