package dev.baton.frontend.engines.outside;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

class SglangTest extends EngineContract<FakeSglang> {
    @Override
    Deployment<FakeSglang> deploy(Path folder) throws IOException {
        return new Deployment<>("sglang", FakeSglang::new, folder);
    }

    @Override
    String transport() {
        return "mooncake";
    }

    @Override
    void resetOwnFaults() {
        up.all().forEach(worker -> {
            worker.mode = worker.role.label();
            worker.incremental = true;
        });
    }

    @Test
    void readsAStreamThatRepeatsItself() {
        up.decode.forEach(worker -> worker.incremental = false);
        JsonNode reply = up.reply(TEXT, ASK + ", 'logprobs': 1");

        assertThat(text(reply)).isEqualTo(ANSWER);
        assertThat(reply.at("/choices/0/logprobs/top_logprobs/11/!").doubleValue())
                .isEqualTo(-0.5);
    }

    @Test
    void aDecodeWorkerThatDiesTakesThePrefillLegWithIt() {
        up.prefill.forEach(worker -> worker.hung = true);
        Deployment.Streamed stream = up.stream(ASK);
        up.busyOne(up.prefill);
        up.decode.forEach(FakeWorker::kill);

        assertThat(stream.end().has("error")).isTrue();
        up.awaitIdle();
    }

    @Test
    void withNoPrefillWorkerTheModelIsUnavailable() {
        up.prefill.forEach(FakeWorker::kill);
        up.awaitReady(2);

        assertThat(up.post(TEXT, ASK).statusCode()).isEqualTo(503);
        assertThat(up.get("/health").statusCode()).isEqualTo(503);
        assertThat(up.listed(up.decode.get(0)).path("reason").asString()).contains("no prefill worker");
    }

    @Test
    void aRequestOutlivesTheLossOfEveryPrefillWorker() {
        up.prefill.forEach(worker -> worker.hung = true);
        Deployment.Streamed stream = up.stream(ASK);
        up.busyOne(up.prefill);
        up.busyOne(up.decode);
        up.prefill.forEach(FakeWorker::kill);
        up.awaitIdle();
        up.prefill.get(0).heal();
        up.prefill.get(0).listen();

        assertThat(stream.end().at("/baton/prefill_worker").asString())
                .isEqualTo(up.prefill.get(0).id());
        assertThat(stream.text()).isEqualTo(ANSWER);
    }

    @Test
    void aWorkerThatIsNotSplitReadsItsOwnPromptsAndIsNoPrefillWorker() {
        up.restart(() -> up.all().forEach(worker -> worker.mode = null), 2);
        JsonNode reply = up.reply(TEXT, ASK);

        assertThat(text(reply)).isEqualTo(ANSWER);
        assertThat(reply.at("/baton/transport").asString()).isEqualTo("none");
        assertThat(up.listed(up.prefill.get(0)).path("reason").asString()).contains("--disaggregation-mode is not set");
    }

    @Test
    void namesEachOptionThatItCannotHonour() {
        refused(up.post(TEXT, ASK + ", 'seed': 1"), "seed");
        refused(up.post(TEXT, ASK + ", 'repetition_penalty': 3"), "repetition_penalty");
        refused(up.post(TEXT, ASK + ", 'min_tokens': 2, 'json_schema': {}"), "min_tokens");
        refused(up.post(TEXT, ASK + ", 'echo': true, 'logprobs': 0"), "echo");
        refused(up.post(TEXT, ASK + ", 'baton': {'remote_prefill': 'never'}"), "baton.remote_prefill");
        assertThat(up.all()).allMatch(worker -> worker.requests.isEmpty());
    }
}
