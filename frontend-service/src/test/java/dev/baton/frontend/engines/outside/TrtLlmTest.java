package dev.baton.frontend.engines.outside;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

class TrtLlmTest extends TicketEngineContract<FakeTrtLlm> {
    @Override
    Deployment<FakeTrtLlm> deploy(Path folder) throws IOException {
        return new Deployment<>(
                "trtllm",
                FakeTrtLlm::new,
                folder,
                "models.theirs.context-size=" + FakeWorker.CONTEXT,
                "models.theirs.transfer-key=" + FakeTrtLlm.TRANSFER_KEY);
    }

    @Override
    String transport() {
        return "trtllm";
    }

    @Test
    void anAnswerThatEndsOnThePrefillWorkerHasNoSecondLeg() {
        up.all().forEach(worker -> worker.endAt = LONG.length() + 1);
        JsonNode reply = up.reply(TEXT, ASK);

        assertThat(reply.at("/choices/0/finish_reason").asString()).isEqualTo("stop");
        assertThat(reply.at("/usage/completion_tokens").intValue()).isEqualTo(1);
        assertThat(up.decode).allMatch(worker -> worker.requests.isEmpty());
    }

    @Test
    void namesEachOptionThatItCannotHonour() {
        refused(up.post(TEXT, ASK + ", 'cache_salt': 'ann'"), "cache_salt");
        refused(up.post(TEXT, ASK + ", 'logprobs': 2"), "top_logprobs");
        refused(up.post(TEXT, ASK + ", 'min_tokens': 2, 'json_schema': {}"), "min_tokens");
        refused(up.post(TEXT, ASK + ", 'echo': true, 'logprobs': 0"), "echo");
    }
}
