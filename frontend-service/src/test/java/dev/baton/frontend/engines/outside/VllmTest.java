package dev.baton.frontend.engines.outside;

import static dev.baton.frontend.engines.outside.Deployment.until;
import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.frontend.StubWorker;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

class VllmTest extends TicketEngineContract<FakeVllm> {
    private final StubWorker own = StubWorker.decode("own-decode");

    @Override
    Deployment<FakeVllm> deploy(Path folder) throws IOException {
        return new Deployment<>(
                "vLLM", FakeVllm::new, folder, "models.theirs.ticket-lifetime=4s", "discovery.urls=" + own.url());
    }

    @Override
    String transport() {
        return "nixl";
    }

    @Override
    void resetOwnFaults() {
        up.all().forEach(worker -> {
            worker.recomputes = false;
            worker.hasConnector = true;
        });
    }

    @AfterAll
    void stopOwnWorker() {
        own.close();
    }

    @Test
    void sharesAFrontendWithBatonsOwnWorkers() {
        own.answer = StubWorker.says("Hello!");
        until(() -> up.get("/v1/models").body().contains("stub"));

        assertThat(text(up.reply(TEXT, "'model': 'stub', 'prompt': 'Hi'"))).isEqualTo("Hello!");
        assertThat(text(up.reply(TEXT, ASK))).isEqualTo(ANSWER);
        assertThat(FakeWorker.json(up.get("/v1/cluster").body()).path("workers"))
                .allMatch(worker -> worker.path("reason").isNull())
                .extracting(worker -> worker.path("engine").asString())
                .containsExactlyInAnyOrder("baton", "vllm", "vllm", "vllm", "vllm");
    }

    @Test
    void itsWorkersAndTheirKeyFollowAnEditOfTheSettings() {
        try {
            up.edit(Map.of("decode", up.decode.get(0).id()));
            up.awaitReady(3);
            assertThat(text(up.reply(TEXT, ASK))).isEqualTo(ANSWER);

            up.edit(Map.of("api-key", "another"));
            up.awaitReady(0);
            assertThat(up.get("/v1/cluster").body()).contains("baton.models.theirs.api-key");
        } finally {
            up.edit(Map.of());
        }
        up.awaitReady(4);
    }

    @Test
    void aTicketThatWaitsUntilNearItsExpiryIsGivenUp() {
        // It passes its trials, so it is no hung worker: the request only waits in its queue.
        up.decode.forEach(worker -> worker.pauseAfter = 0);
        Deployment.Streamed stream = up.stream(ASK);
        FakeVllm decode = up.busyOne(up.decode);
        until(() -> decode.requests.stream().filter(body -> body.has("stream")).count() == 2);
        FakeVllm.HELD.clear();
        decode.pauseAfter = 100;

        assertThat(stream.end().at("/baton/transport").asString()).isEqualTo("none");
        assertThat(stream.text()).isEqualTo(ANSWER);
        assertThat(decode.requests)
                .filteredOn(body -> body.has("kv_transfer_params"))
                .hasSize(1);
    }

    @Test
    void aPromptThatDecodeRecomputedIsNotReportedAsTransferred() {
        up.all().forEach(worker -> {
            worker.losesKv = true;
            worker.recomputes = true;
        });
        JsonNode reply = up.reply(TEXT, ASK);

        assertThat(text(reply)).isEqualTo(ANSWER);
        assertThat(reply.at("/baton/transport").asString()).isEqualTo("none");
        assertThat(reply.at("/baton/prefill_worker").isNull()).isTrue();
    }

    @Test
    void aReplyWithNoTicketIsNeverPassedOn() {
        up.prefill.forEach(worker -> worker.hasConnector = false);

        assertThat(text(up.reply(TEXT, ASK))).isEqualTo(ANSWER);
        assertThat(asked(up.decode).requests).noneMatch(body -> body.has("kv_transfer_params"));
    }

    @Test
    void aBackloggedPrefillWorkerIsSkipped() {
        up.prefill.forEach(worker -> worker.othersRequests = 20);
        up.listed(up.prefill.get(0));

        assertThat(up.reply(TEXT, ASK).at("/baton/transport").asString()).isEqualTo("none");
    }

    @Test
    void bothLegsGetASaltThatVllmAccepts() {
        up.reply(TEXT, ASK + ", 'cache_salt': 'ann@example.org/1', 'seed': -5");

        JsonNode decode = asked(up.decode).lastRequest();
        assertThat(decode.path("cache_salt").asString())
                .matches("[0-9a-f]{64}")
                .isEqualTo(asked(up.prefill).lastRequest().path("cache_salt").asString());
        assertThat(decode.path("seed").longValue()).isEqualTo(-5L & Long.MAX_VALUE);
    }

    @Test
    void scoresAPrompt() {
        JsonNode logprobs = up.reply(TEXT, "'prompt': 'abc', 'echo': true, 'logprobs': 1, 'max_tokens': 0")
                .at("/choices/0/logprobs");

        assertThat(logprobs.path("tokens").toString()).isEqualTo("[\"a\",\"b\",\"c\"]");
        assertThat(logprobs.path("token_logprobs").toString()).isEqualTo("[null,-1.5,-1.5]");
        assertThat(logprobs.at("/top_logprobs/1/!").doubleValue()).isEqualTo(-0.5);
    }
}
