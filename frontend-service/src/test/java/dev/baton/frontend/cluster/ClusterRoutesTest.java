package dev.baton.frontend.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.baton.frontend.FrontendApplication;
import dev.baton.frontend.StubWorker;
import dev.baton.protocol.WorkerStatus;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.springframework.boot.SpringApplication;
import org.springframework.context.ConfigurableApplicationContext;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

class ClusterRoutesTest {
    private static final StubWorker decode = StubWorker.decode("d");
    private static final StubWorker prefill = StubWorker.prefill("p");
    private static final HttpClient http = HttpClient.newHttpClient();
    private static ConfigurableApplicationContext frontend;

    @BeforeAll
    static void start() {
        frontend = SpringApplication.run(
                FrontendApplication.class,
                "--server.port=0",
                "--baton.cluster-token=sesame",
                "--baton.discovery.interval=50ms",
                "--baton.discovery.min-workers=2",
                "--baton.discovery.urls=" + decode.url(),
                "--baton.discovery.dns=127.0.0.1:" + prefill.port());
    }

    @BeforeEach
    void restore() {
        for (StubWorker worker : List.of(decode, prefill)) {
            worker.clusterToken = "sesame";
            worker.fingerprint = StubWorker.FINGERPRINT;
            worker.state = WorkerStatus.State.READY;
            worker.frozen = false;
        }
        await().atMost(Duration.ofSeconds(60))
                .until(() -> get("/health").statusCode() == 200
                        && frontend.getBean(Cluster.class).ready().size() == 2);
    }

    @AfterAll
    static void stop() {
        frontend.close();
        decode.close();
        prefill.close();
    }

    private static HttpResponse<String> get(String path) throws Exception {
        URI uri = URI.create("http://127.0.0.1:" + frontend.getEnvironment().getProperty("local.server.port") + path);
        return http.send(HttpRequest.newBuilder(uri).build(), HttpResponse.BodyHandlers.ofString());
    }

    private static JsonNode listed(StubWorker worker) throws Exception {
        return new JsonMapper()
                .readTree(get("/v1/cluster").body())
                .get("workers")
                .valueStream()
                .filter(entry -> entry.get("url").asString().equals(worker.url()))
                .findFirst()
                .orElseThrow();
    }

    @Test
    void theClusterIsReadLive() throws Exception {
        decode.load = new WorkerStatus.Load(640, 16_384, 3, 2, 1, 0, 0, Map.of());

        JsonNode entry = listed(decode);

        assertThat(entry.toString())
                .contains(
                        "\"id\":\"d\"",
                        "\"role\":\"decode\"",
                        "\"pid\":4242",
                        "\"state\":\"ready\"",
                        "\"model\":\"stub\"",
                        "\"transports\":[\"tcp\"]",
                        "\"kv_tokens_in_use\":640",
                        "\"kv_tokens_capacity\":16384",
                        "\"running\":3",
                        "\"waiting\":2",
                        "\"kv_type\":\"f16\"");
    }

    @Test
    void aWorkersActivityNamesItsReceiversByIdAndAnOlderWorkerHasNone() throws Exception {
        prefill.activity = new WorkerStatus.Activity(2, 4, 900, Map.of(decode.incarnation, "shm", "gone", "tcp"));
        decode.activity = null;

        assertThat(listed(prefill).toString())
                .contains("\"prompt_tokens_computed\":900", "\"own\":2,\"in_use\":4", "\"links\":{\"d\":\"shm\"}");
        assertThat(listed(decode).propertyNames()).contains("running").doesNotContain("threads", "links");
    }

    @Test
    void aWorkerThatCannotBeUsedIsListedWithTheReason() throws Exception {
        prefill.fingerprint = StubWorker.fingerprint("other-weights", "f16");
        assertThat(listed(prefill).get("reason").asString()).contains("weights differs");

        prefill.clusterToken = "another";
        assertThat(listed(prefill).toString()).contains("\"state\":\"unauthorized\"", "baton.cluster-token");

        prefill.frozen = true;
        assertThat(listed(prefill).toString())
                .contains("\"id\":\"p\"", "\"state\":\"unreachable\"", "no answer in time");
    }

    @Test
    void withNoDecodeWorkerTheFrontendIsAliveButNotReady() throws Exception {
        assertThat(get("/actuator/health/readiness").statusCode()).isEqualTo(200);

        decode.state = WorkerStatus.State.DRAINING;

        await().atMost(Duration.ofSeconds(60)).until(() -> get("/health").statusCode() == 503);
        assertThat(get("/actuator/health/readiness").statusCode()).isEqualTo(503);
        assertThat(get("/actuator/health/liveness").statusCode()).isEqualTo(200);
    }

    @Test
    void prometheusHasEveryMeterBeforeTheFirstRequest() throws Exception {
        assertThat(get("/actuator/prometheus").body())
                .contains(
                        "baton_time_to_first_token_seconds_bucket{",
                        "baton_inter_token_latency_seconds_bucket{",
                        "baton_request_queue_seconds_bucket{",
                        "baton_request_prefill_seconds_bucket{",
                        "baton_requests_total{outcome=",
                        "baton_tokens_total{kind=",
                        "baton_prefill_decisions_total{reason=",
                        "baton_prefill_fallbacks_total{reason=",
                        "baton_resumptions_total{reason=",
                        "baton_open_requests ");
    }
}
