package dev.baton.frontend.tracing;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.baton.frontend.FrontendApplication;
import dev.baton.frontend.StubWorker;
import dev.baton.frontend.cluster.Cluster;
import dev.baton.protocol.WorkerApi;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.SpringApplication;
import org.springframework.context.ConfigurableApplicationContext;
import reactor.netty.DisposableServer;
import reactor.netty.http.server.HttpServer;

class TracingTest {
    private static final String TRACE_ID = "0af7651916cd43dd8448eb211c80319c";

    private final HttpClient http = HttpClient.newHttpClient();
    private final List<String> exported = new CopyOnWriteArrayList<>();

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void theClientsTraceAndRequestIdReachBothWorkers(boolean export) throws Exception {
        DisposableServer collector = HttpServer.create()
                .host("127.0.0.1")
                .port(0)
                .handle((request, response) -> request.receive()
                        .aggregate()
                        .asString(ISO_8859_1)
                        .doOnNext(exported::add)
                        .then())
                .bindNow();
        try (var prefill = StubWorker.prefill("p");
                var decode = StubWorker.decode("d");
                var frontend = start(prefill, decode, export ? collector : null)) {
            await().atMost(Duration.ofSeconds(60)).until(frontend.getBean(Cluster.class)::healthy);
            String base = "http://127.0.0.1:" + frontend.getEnvironment().getProperty("local.server.port");
            send(HttpRequest.newBuilder(URI.create(base + "/health")));

            send(HttpRequest.newBuilder(URI.create(base + "/v1/completions"))
                    .header("traceparent", "00-" + TRACE_ID + "-b7ad6b7169203331-01")
                    .header("X-Request-ID", "traced-request")
                    .header("Content-Type", "application/json")
                    .POST(HttpRequest.BodyPublishers.ofString("{\"prompt\": \"" + "x".repeat(100) + "\"}")));

            assertThat(Stream.concat(prefill.calls.stream(), decode.calls.stream()))
                    .hasSize(3)
                    .allSatisfy(call -> {
                        assertThat(call.headers().get("traceparent")).startsWith("00-" + TRACE_ID);
                        assertThat(call.headers().get("X-Request-ID")).isEqualTo("traced-request");
                    });
            assertThat(decode.lastPoll.get("traceparent")).isNull();
            if (export) {
                await().atMost(Duration.ofSeconds(60))
                        .until(() -> exported.toString().contains("traced-request"));
                assertThat(exported.toString())
                        .contains(new String(HexFormat.of().parseHex(TRACE_ID), ISO_8859_1))
                        .doesNotContain("/health", WorkerApi.STATUS, "xxxx");
            }
        } finally {
            collector.disposeNow();
        }
    }

    private void send(HttpRequest.Builder request) throws Exception {
        assertThat(http.send(request.build(), HttpResponse.BodyHandlers.discarding())
                        .statusCode())
                .isEqualTo(200);
    }

    private static ConfigurableApplicationContext start(
            StubWorker prefill, StubWorker decode, DisposableServer collector) {
        var args = new ArrayList<>(List.of(
                "--server.port=0",
                "--baton.discovery.min-workers=2",
                "--baton.discovery.urls=" + prefill.url() + "," + decode.url()));
        if (collector != null) {
            String export = "--management.opentelemetry.tracing.export.";
            args.add(export + "otlp.endpoint=http://127.0.0.1:" + collector.port() + "/v1/traces");
            args.add(export + "schedule-delay=50ms");
        }
        return SpringApplication.run(FrontendApplication.class, args.toArray(String[]::new));
    }
}
