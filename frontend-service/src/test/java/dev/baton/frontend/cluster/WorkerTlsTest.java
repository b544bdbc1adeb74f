package dev.baton.frontend.cluster;

import static dev.baton.frontend.Bench.PATIENCE;
import static java.nio.file.StandardOpenOption.APPEND;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.baton.frontend.FrontendApplication;
import dev.baton.frontend.StubWorker;
import dev.baton.protocol.Role;
import dev.baton.protocol.WorkerApi;
import dev.baton.testing.Certificates;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.ConfigurableApplicationContext;
import reactor.netty.http.client.HttpClient;
import tools.jackson.databind.json.JsonMapper;

/** Every worker is listed by {@code http://}. */
@ExtendWith(OutputCaptureExtension.class)
class WorkerTlsTest {
    @TempDir
    Path folder;

    private final List<StubWorker> workers = new ArrayList<>();
    private ConfigurableApplicationContext frontend;

    @AfterEach
    void stop() {
        if (frontend != null) {
            frontend.close();
        }
        workers.forEach(StubWorker::close);
    }

    @Test
    void aWorkerThatCannotBeTrustedGetsNoCallAndIsListedWithTheReason(CapturedOutput log) throws IOException {
        Path ours = Certificates.make(folder.resolve("our certificates"));
        Path foreign = Certificates.make(folder.resolve("foreign"));
        StubWorker trusted = presenting(ours);
        StubWorker stranger = presenting(foreign);
        StubWorker misnamed = presenting(Certificates.signAgain(ours, "another-service", 1));
        StubWorker expired = presenting(Certificates.signAgain(ours, WorkerApi.CERTIFICATE_NAME, -1));
        StubWorker plain = StubWorker.decode("plain");
        workers.add(plain);
        Files.delete(ours.resolve("tls.key"));

        start("--baton.tls.directory=" + ours, "--spring.ssl.bundle.watch.file.quiet-period=100ms");

        awaitReady(trusted);
        Map.of(
                        plain, "it does not use TLS",
                        stranger, "its certificate is from no CA that the frontend trusts",
                        expired, "its certificate has expired",
                        misnamed, "its certificate is refused: No subject alternative")
                .forEach((worker, reason) -> await().atMost(PATIENCE).untilAsserted(() -> {
                    assertThat(reasonFor(worker)).startsWith(reason);
                    assertThat(log).contains(worker.port() + " cannot be used: " + reason);
                    assertThat(worker.polls).hasValue(0);
                }));

        Files.write(ours.resolve("ca.crt"), Files.readAllBytes(foreign.resolve("ca.crt")), APPEND);
        awaitReady(trusted, stranger);
    }

    @Test
    void aBundleOfTheUsersOwnTakesTheFoldersPlace() throws IOException {
        Path ours = Certificates.make(folder.resolve("ours"));
        StubWorker trusted = presenting(ours);

        start("--baton.tls.bundle=own", "--spring.ssl.bundle.pem.own.truststore.certificate=" + ours.resolve("ca.crt"));

        awaitReady(trusted);
    }

    @Test
    void settingsThatCannotWorkStopTheStartWithTheirCause(CapturedOutput log) throws IOException {
        assertThatThrownBy(() -> start("--baton.tls.directory=" + folder));
        assertThat(log).contains("baton.tls.directory is set, but " + folder.resolve("ca.crt") + " does not exist.");

        Files.writeString(folder.resolve("ca.crt"), "-----BEGIN CERTIFICATE-----\nAAAA\n-----END CERTIFICATE-----\n");
        assertThatThrownBy(() -> start("--baton.tls.directory=" + folder));
        assertThat(log).contains("baton.tls.directory is set, but " + folder + " cannot be used: ");

        assertThatThrownBy(() -> start("--baton.tls.bundle=misspelt"));
        assertThat(log).contains("baton.tls.bundle is misspelt, but no such bundle");
    }

    private StubWorker presenting(Path certificates) throws IOException {
        SslContext context = SslContextBuilder.forServer(
                        certificates.resolve("tls.crt").toFile(),
                        certificates.resolve("tls.key").toFile())
                .build();
        var worker = new StubWorker(
                Role.DECODE, "d" + workers.size(), 0, server -> server.secure(tls -> tls.sslContext(context)));
        workers.add(worker);
        return worker;
    }

    private void start(String... settings) {
        var all = new ArrayList<>(List.of(settings));
        all.add("--server.port=0");
        all.add("--baton.discovery.interval=200ms");
        all.add("--baton.routing.silence-timeout=30s");
        all.add("--baton.discovery.urls="
                + workers.stream().map(StubWorker::url).collect(joining(",")));
        frontend = SpringApplication.run(FrontendApplication.class, all.toArray(String[]::new));
    }

    private void awaitReady(StubWorker... expected) {
        await().atMost(PATIENCE)
                .untilAsserted(() -> assertThat(frontend.getBean(Cluster.class).ready())
                        .extracting(Worker::id)
                        .containsExactlyInAnyOrderElementsOf(List.of(expected).stream()
                                .map(worker -> worker.id)
                                .toList()));
    }

    private String reasonFor(StubWorker worker) {
        return new JsonMapper()
                .readTree(HttpClient.create()
                        .get()
                        .uri("http://127.0.0.1:" + frontend.getEnvironment().getProperty("local.server.port")
                                + "/v1/cluster")
                        .responseSingle((response, body) -> body.asString())
                        .block(PATIENCE))
                .path("workers")
                .valueStream()
                .filter(entry -> entry.path("url").asString().endsWith(":" + worker.port()))
                .map(entry -> entry.path("reason").asString(""))
                .findFirst()
                .orElse("");
    }
}
