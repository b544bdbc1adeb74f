package dev.baton.frontend.api;

import static dev.baton.frontend.api.RunningFrontend.CHAT;
import static dev.baton.frontend.api.RunningFrontend.MESSAGES;
import static dev.baton.frontend.api.RunningFrontend.PATIENCE;
import static dev.baton.frontend.api.RunningFrontend.RESPONSES;
import static dev.baton.frontend.api.RunningFrontend.chat;
import static dev.baton.frontend.api.RunningFrontend.error;
import static dev.baton.frontend.api.RunningFrontend.json;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.baton.frontend.StubWorker;
import dev.baton.protocol.DecodeEvent;
import dev.baton.protocol.GenerateRequest;
import dev.baton.protocol.WorkerError;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Rights, limits, salts, the request log and the usage metrics, as clients meet them. */
@ExtendWith(OutputCaptureExtension.class)
class TenantsTest {
    @RegisterExtension
    static final RunningFrontend frontend = new RunningFrontend(
            "--baton.api.keys=old-key",
            "--baton.api.tenants.ops.key=ops-key",
            "--baton.api.tenants.ops.admin=true",
            "--baton.api.tenants.ann@example.com.key=ann-key",
            "--baton.api.tenants.ann@example.com.priority=3",
            "--baton.api.tenants.counted.key=counted-key",
            "--baton.api.tenants.rare.key=rare-key",
            "--baton.api.tenants.rare.requests-per-minute=1",
            "--baton.api.tenants.terse.key=terse-key",
            "--baton.api.tenants.terse.tokens-per-minute=100",
            "--baton.api.tenants.single.key=single-key",
            "--baton.api.tenants.single.max-concurrent=1");

    private static HttpRequest.Builder as(String key, HttpRequest.Builder request) {
        return request.header("Authorization", "Bearer " + key);
    }

    private static HttpResponse<String> get(String key, String path) {
        return frontend.send(as(key, frontend.request(path)));
    }

    private static HttpResponse<String> post(String key, String path, String body) {
        return frontend.send(as(key, frontend.request(path, body)));
    }

    private static GenerateRequest generated(String key, String fields) {
        assertThat(post(key, CHAT, chat(fields)).statusCode()).isEqualTo(200);
        return frontend.lastGenerate();
    }

    private static String line(CapturedOutput log, HttpResponse<?> response) {
        return line(log, response.headers().firstValue("X-Request-ID").orElseThrow());
    }

    private static String line(CapturedOutput log, String id) {
        List<String> lines = await().atMost(PATIENCE)
                .until(
                        () -> log.getOut()
                                .lines()
                                .filter(line -> line.contains("id=" + id))
                                .toList(),
                        found -> !found.isEmpty());
        assertThat(lines).hasSize(1);
        return lines.get(0);
    }

    @ParameterizedTest
    @ValueSource(strings = {"/v1/cluster", "/v1/%63luster", "/v1/cluster;a=b", "/actuator/prometheus", "/actuator"})
    void onlyAdminsAndTheUnnamedKeysReadTheCluster(String path) {
        assertThat(error(get("ann-key", path), 403, null).path("code").asString())
                .isEqualTo("forbidden");
        assertThat(get("ops-key", path).statusCode()).isEqualTo(200);
        assertThat(get("old-key", path).statusCode()).isEqualTo(200);
    }

    @Test
    void aTenantsRequestsShareItsPlaceAndNoSaltReachesAnothersBlocks() {
        GenerateRequest first = generated("ann-key", "");
        GenerateRequest second = generated("ann-key", "");
        GenerateRequest other = generated("ops-key", "\"cache_salt\": \"" + first.cacheSalt() + "\"");

        assertThat(second.cacheSalt()).isEqualTo(first.cacheSalt()).isNotNull();
        assertThat(second.owner().tenant())
                .isEqualTo(first.owner().tenant())
                .isNotEqualTo(other.owner().tenant());
        assertThat(second.owner().request()).isNotEqualTo(first.owner().request());
        assertThat(second.owner().priority()).isEqualTo(3);
        assertThat(List.of(first, other, generated("ann-key", "\"cache_salt\": \"\""), generated("ops-key", "")))
                .extracting(GenerateRequest::cacheSalt)
                .doesNotHaveDuplicates();
        assertThat(generated("old-key", "").cacheSalt()).isNull();
        assertThat(generated("old-key", "\"cache_salt\": \"" + first.cacheSalt() + "\"")
                        .cacheSalt())
                .isNotEqualTo(first.cacheSalt());
    }

    @Test
    void pastItsRateATenantIsToldWhenToComeBackInItsApisShape() {
        generated("rare-key", "");
        HttpResponse<String> refused = post("rare-key", CHAT, chat(""));

        assertThat(error(refused, 429, null).path("code").asString()).isEqualTo("rate_limit_exceeded");
        assertThat(refused.headers().firstValueAsLong("Retry-After").orElseThrow())
                .isBetween(2L, 60L);
        MessagesTest.error(post("rare-key", MESSAGES, chat("")), 429, "rate_limit_error");
        assertThat(get("rare-key", "/v1/models").statusCode()).isEqualTo(200);
        generated("ann-key", "");
    }

    @Test
    void anAnswersTokensCountBeforeTheNextRequest() {
        frontend.decode.answer = StubWorker.says("a".repeat(300));
        generated("terse-key", "\"stream\": true");

        assertThat(error(post("terse-key", CHAT, chat("")), 429, null)
                        .path("message")
                        .asString())
                .contains("tokens-per-minute");
    }

    @Test
    void oneRequestAfterAnotherNeverMeetsTheConcurrencyLimitButTwoAtOnceDo(CapturedOutput log) {
        for (int i = 0; i < 10; i++) {
            generated("single-key", "");
            generated("single-key", "\"stream\": true");
            assertThat(post("single-key", "/tokenize", chat("")).statusCode()).isEqualTo(200);
            assertThat(post("single-key", CHAT, "{").statusCode()).isEqualTo(400);
        }
        frontend.decode.answer = request -> Flux.never();
        var open = frontend.client.sendAsync(
                as("single-key", frontend.request(CHAT, chat("")))
                        .header("X-Request-ID", "left")
                        .build(),
                HttpResponse.BodyHandlers.discarding());
        frontend.awaitOpenStreams(1);

        assertThat(error(post("single-key", CHAT, chat("")), 429, null)
                        .path("message")
                        .asString())
                .contains("max-concurrent");
        open.cancel(true);
        assertThat(line(log, "left")).contains(" status=499 error=cancelled ");
        frontend.awaitOpenStreams(0);
        frontend.decode.answer = StubWorker.says("a");
        await().atMost(PATIENCE).until(() -> post("single-key", CHAT, chat("")).statusCode() == 200);
    }

    @Test
    void everyRequestHasOneLineWithNeitherTextNorKey(CapturedOutput log) {
        HttpResponse<String> answered = post("ann-key", RESPONSES + "?key=ann-key", "{\"input\": \"Swordfish\"}");
        int prompt = json(answered.body()).at("/usage/input_tokens").asInt();

        assertThat(line(log, answered))
                .contains(" tenant=ann@example.com method=POST path=/v1/responses model=stub status=200 prompt_tokens="
                        + prompt + " cached_tokens=0 completion_tokens=7 ")
                .containsPattern(" decode_worker=decode-0 .* first_token_ms=\\d+ total_ms=\\d+$");
        assertThat(line(log, post("wrong-key", CHAT, "{}"))).contains(" status=401 error=invalid_api_key ");
        assertThat(line(log, get("ann-key", "/v1/cluster"))).contains("tenant=ann@example.com", "status=403");
        assertThat(line(log, post("ann-key", CHAT, chat("\"n\": \"Swordfish\""))))
                .contains("status=400");
        assertThat(line(log, get("ann-key", "/a=b%0A"))).contains(" path=\"/a=b%0A\" status=404 ");
        assertThat(log.getAll()).doesNotContain("Swordfish", "Hello", "ann-key", "wrong-key");
    }

    @Test
    void aStreamThatFailsAfterItsStatusHasTheErrorInItsLine(CapturedOutput log) {
        frontend.decode.answer = request -> StubWorker.says("ab")
                .apply(request)
                .take(1)
                .concatWith(Mono.just(new DecodeEvent.Failed(new WorkerError(WorkerError.Code.INVALID_REQUEST, "no"))));

        assertThat(line(log, post("ann-key", CHAT, chat("\"stream\": true"))))
                .contains(" status=200 error=invalid_request ");
    }

    @Test
    void aStreamWhoseClientHangsUpIsNoSuccessInItsLine(CapturedOutput log) throws IOException {
        frontend.decode.answer =
                request -> Flux.<DecodeEvent>just(StubWorker.token('a')).concatWith(Flux.never());
        String body = chat("\"stream\": true");
        try (var socket = new Socket(InetAddress.getLoopbackAddress(), frontend.port)) {
            socket.setSoTimeout((int) PATIENCE.toMillis());
            String head =
                    "POST %s HTTP/1.1\r\nHost: a\r\nx-api-key: ann-key\r\nX-Request-ID: gone\r\nContent-Length: %d\r\n\r\n";
            socket.getOutputStream().write((head.formatted(CHAT, body.length()) + body).getBytes(UTF_8));
            assertThat(socket.getInputStream().read()).isEqualTo('H');
        }

        assertThat(line(log, "gone")).contains(" status=200 error=cancelled ");
    }

    @Test
    void metricsGoByTheModelThatAnsweredAndNotByWhatTheClientCalledIt(CapturedOutput log) {
        line(log, post("counted-key", CHAT, chat("\"model\": \"made-up\"")));

        assertThat(get("ops-key", "/actuator/prometheus").body())
                .contains(
                        "baton_usage_tokens_total{kind=\"generated\",model=\"stub\",tenant=\"counted\"} 7.0",
                        "baton_usage_requests_total{model=\"stub\",status=\"200\",tenant=\"counted\"} 1.0",
                        "baton_usage_time_to_first_token_seconds_count{model=\"stub\",tenant=\"counted\"} 1",
                        "baton_usage_duration_seconds_count{model=\"stub\",tenant=\"counted\"} 1")
                .doesNotContain("made-up");
    }
}
