package dev.baton.frontend.api;

import static dev.baton.frontend.api.RunningFrontend.CHAT;
import static dev.baton.frontend.api.RunningFrontend.chat;
import static dev.baton.frontend.api.RunningFrontend.error;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.protocol.TokenizeRequest;
import java.io.IOException;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A frontend with keys, CORS and a template of the operator's. */
class SettingsTest {
    private static final String ORIGIN = "https://app.example";
    private static final String BASIC = "Basic " + Base64.getEncoder().encodeToString("anyone:first".getBytes(UTF_8));

    private static RunningFrontend frontend;

    @BeforeAll
    static void start(@TempDir Path folder) throws IOException {
        Path template = Files.writeString(
                folder.resolve("chat.jinja"), "\uFEFF{{ bos_token }}{{ mood }} {{ messages[0].content }}");
        frontend = new RunningFrontend(
                "--baton.api.keys=first, second",
                "--baton.api.cors.allowed-origins=" + ORIGIN,
                "--baton.api.chat-template=" + template,
                "--baton.routing.strict-model-names=true");
    }

    @AfterAll
    static void stop() {
        frontend.close();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "/page/../v1/models",
                CHAT,
                "/chat/completions",
                "/models",
                "/v1/models",
                "/v1/cluster",
                "/actuator/prometheus",
                "/health/../v1/models"
            })
    void everythingButTheProbesAndThePageNeedsAKey(String path) {
        HttpResponse<String> response = frontend.send(frontend.request(path));

        assertThat(error(response, 401, null).path("code").asString()).isEqualTo("invalid_api_key");
        assertThat(response.headers().firstValue("WWW-Authenticate")).hasValue("Bearer");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "/health",
                "/actuator/health",
                "/actuator/health/liveness",
                "/actuator/health/readiness",
                "/",
                "/page/main.js"
            })
    void probesAndThePageNeedNone(String path) {
        assertThat(frontend.send(frontend.request(path)).statusCode()).isEqualTo(200);
    }

    @Test
    void anyOfTheKeysPassesAndNothingLikeThem() {
        assertThat(chatAs("Bearer first").statusCode()).isEqualTo(200);
        assertThat(chatAs("bearer  second").statusCode()).isEqualTo(200);
        for (String wrong : new String[] {"Bearer firs", "Bearer first1", "Bearer", "first", "Basic !"}) {
            error(chatAs(wrong), 401, null);
        }
    }

    @Test
    void anthropicsHeaderCarriesAKeyTooAndItsRoutesRefuseInItsShape() {
        HttpRequest.Builder request = frontend.request("/messages", chat(""));

        assertThat(MessagesTest.error(frontend.send(request), 401, "authentication_error"))
                .contains("x-api-key");
        assertThat(MessagesTest.error(
                        frontend.send(request.setHeader("X-Api-Key", "firs")), 401, "authentication_error"))
                .contains("not valid");
        assertThat(frontend.send(request.copy().header("Authorization", "Bearer second"))
                        .statusCode())
                .isEqualTo(200);
        assertThat(frontend.send(request.setHeader("X-Api-Key", "first")).statusCode())
                .isEqualTo(200);
    }

    @Test
    void aBrowserIsAskedForTheKeyButAnotherSitesFormCannotUseIt() {
        HttpResponse<String> page =
                frontend.send(frontend.request("/v1/cluster").header("Accept", "text/html,*/*;q=0.8"));
        HttpRequest.Builder post = frontend.request(CHAT, chat("")).header("Authorization", BASIC);

        assertThat(page.headers().firstValue("WWW-Authenticate").orElseThrow()).startsWith("Basic ");
        assertThat(frontend.send(frontend.request("/v1/cluster").header("Authorization", BASIC))
                        .statusCode())
                .isEqualTo(200);
        assertThat(frontend.send(post.setHeader("Content-Type", "application/json"))
                        .statusCode())
                .isEqualTo(200);
        error(frontend.send(post.setHeader("Content-Type", "text/plain")), 401, null);
    }

    @Test
    void aListedOriginPassesItsPreflightWithoutAKeyAndCanReadErrors() {
        HttpRequest.Builder preflight = frontend.request(CHAT)
                .method("OPTIONS", HttpRequest.BodyPublishers.noBody())
                .headers("Access-Control-Request-Method", "POST", "Access-Control-Request-Headers", "authorization");

        HttpResponse<String> allowed = frontend.send(preflight.setHeader("Origin", ORIGIN));
        HttpResponse<String> keyless =
                frontend.send(frontend.request(CHAT, "{}").header("Origin", ORIGIN));

        assertThat(allowed.statusCode()).isEqualTo(200);
        assertThat(allowed.headers().firstValue("Access-Control-Allow-Headers")).hasValue("authorization");
        assertThat(keyless.headers().firstValue("Access-Control-Allow-Origin")).hasValue(ORIGIN);
        error(frontend.send(preflight.setHeader("Origin", "https://other.example")), 403, null);
    }

    @Test
    void theOperatorsTemplateGetsTheRequestsArguments() {
        send("Bearer first", chat("\"chat_template_kwargs\": {\"mood\": \"calm\"}"));

        assertThat(frontend.decode.received(TokenizeRequest.class))
                .last()
                .extracting(TokenizeRequest::text)
                .isEqualTo("<s>calm Hi");
    }

    @Test
    void anUnknownModelIsBlamedOnItsField() {
        error(send("Bearer first", chat("\"model\": \"other\"")), 404, "model");
    }

    private static HttpResponse<String> chatAs(String authorization) {
        return send(authorization, chat(""));
    }

    private static HttpResponse<String> send(String authorization, String body) {
        return frontend.send(frontend.request(CHAT, body).header("Authorization", authorization));
    }
}
