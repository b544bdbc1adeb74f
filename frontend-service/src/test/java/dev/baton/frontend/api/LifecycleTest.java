package dev.baton.frontend.api;

import static dev.baton.frontend.api.RunningFrontend.CHAT;
import static dev.baton.frontend.api.RunningFrontend.PATIENCE;
import static dev.baton.frontend.api.RunningFrontend.chat;
import static dev.baton.frontend.api.RunningFrontend.each;
import static dev.baton.frontend.api.RunningFrontend.events;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatException;
import static org.awaitility.Awaitility.await;

import dev.baton.frontend.FrontendApplication;
import dev.baton.frontend.StubWorker;
import dev.baton.protocol.DecodeEvent;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.availability.ApplicationAvailability;
import org.springframework.boot.availability.ReadinessState;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Sinks;
import tools.jackson.databind.JsonNode;

@ExtendWith(OutputCaptureExtension.class)
@Timeout(180)
class LifecycleTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            --baton.api.chat-template=missing.jinja | There is no such file
            --baton.api.max-body-size=0             | must be from 1KB
            --baton.api.keys=secret word            | without spaces
            --server.ssl.key-store=missing.p12      | missing.p12
            """)
    void aBadSettingStopsStartUpWithItsCause(String setting, String cause, CapturedOutput output) {
        assertStartFails(output, cause, "--server.port=0", setting);
        assertThat(output).doesNotContain("secret");
    }

    @Test
    void aPortInUseStopsStartUpWithTheRemedy(CapturedOutput output) throws IOException {
        try (var taken = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            assertStartFails(output, "choose another port", "--server.port=" + taken.getLocalPort());
        }
    }

    @Test
    void shuttingDownLetsAStreamFinishAndTellsOneThatCannot() {
        try (var frontend = new RunningFrontend("--spring.lifecycle.timeout-per-shutdown-phase=8s")) {
            Sinks.Empty<Void> closing = Sinks.empty();
            frontend.decode.answer = request -> request.maxTokens() == 3
                    ? closing.asMono().thenMany(StubWorker.says("abc").apply(request))
                    : Flux.<DecodeEvent>just(StubWorker.token('a')).concatWith(Flux.never());
            var brief = open(frontend, "\"stream\": true, \"max_tokens\": 3");
            var endless = open(frontend, "\"stream\": true");
            var availability = frontend.context.getBean(ApplicationAvailability.class);

            CompletableFuture<Void> closed = CompletableFuture.runAsync(frontend.context::close);
            await().atMost(PATIENCE).until(availability::getReadinessState, ReadinessState.REFUSING_TRAFFIC::equals);
            closing.tryEmitEmpty().orThrow();

            assertThat(each(read(brief), "/choices/0/delta/content")).containsExactly("a", "b", "c");
            assertThat(each(read(endless), "/error/code")).containsExactly("shutting_down");
            closed.join();
        }
    }

    private static Stream<String> open(RunningFrontend frontend, String fields) {
        return frontend.client
                .sendAsync(frontend.request(CHAT, chat(fields)).build(), HttpResponse.BodyHandlers.ofLines())
                .join()
                .body();
    }

    private static List<JsonNode> read(Stream<String> lines) {
        return events(String.join("\n", lines.toList()) + "\n");
    }

    private static void assertStartFails(CapturedOutput output, String explanation, String... settings) {
        assertThatException().isThrownBy(() -> SpringApplication.run(FrontendApplication.class, settings));
        assertThat(output).contains("Action:", explanation).doesNotContain("\tat ");
    }
}
