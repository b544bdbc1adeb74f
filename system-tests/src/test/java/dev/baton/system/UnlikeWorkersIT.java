package dev.baton.system;

import static dev.baton.system.stack.Requests.COMPLETIONS;
import static dev.baton.system.stack.Requests.greedy;
import static dev.baton.system.stack.Requests.tokens;
import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.engine.source.SyntheticModel;
import dev.baton.system.stack.Client;
import dev.baton.system.stack.Requests;
import dev.baton.system.stack.Stack;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

/** A small decode worker, one prefill worker that is smaller still, and two that do not match it. */
class UnlikeWorkersIT {
    private static final int CONTEXT = 1500;

    private static Stack stack;

    @BeforeAll
    static void start(@TempDir Path folder) throws IOException {
        Stack.Builder builder = Stack.builder().everyWorker("--baton.model-name=tiny");
        Path otherWeights = SyntheticModel.TINY.write(folder.resolve("other.gguf"), 2);
        stack = builder.worker("prefill", "--baton.engine.context=100")
                .worker("prefill", "--baton.engine.kv-type=q8_0")
                .worker("prefill", "--baton.model=" + otherWeights)
                .worker("decode", "--baton.engine.kv-capacity=2000", "--baton.engine.context=" + CONTEXT)
                .start();
    }

    @AfterAll
    static void stop() {
        if (stack != null) {
            stack.close();
        }
    }

    @Test
    void workersThatDifferAreNeverPairedAndTheFieldIsNamed() {
        for (int seed = 0; seed < 6; seed++) {
            JsonNode reply = stack.client()
                    .post(COMPLETIONS, greedy(tokens(seed, 100), 2))
                    .ok();
            assertThat(reply.at("/baton/prefill_worker").asString())
                    .isEqualTo(stack.workers().get(0).id());
            assertThat(reply.at("/baton/attempts").asInt()).isEqualTo(1);
        }
        assertThat(stack.status(stack.workers().get(1)).toString()).contains("kv_type differs");
        assertThat(stack.status(stack.workers().get(2)).toString()).contains("weights differs");
    }

    @Test
    void aPromptOneTokenOverThePrefillLimitIsServedByDecode() {
        JsonNode reply =
                stack.client().post(COMPLETIONS, greedy(tokens(10, 101), 2)).ok();

        assertThat(reply.at("/baton/decode_prompt_tokens").asInt()).isEqualTo(101);
    }

    @Test
    void aPromptThatCanNeverFitIsRefusedBeforeStreaming() {
        Client.Reply reply = stack.client().post(COMPLETIONS, Requests.streamed(greedy(tokens(11, CONTEXT), 1)));

        assertThat(reply.status()).isEqualTo(400);
        assertThat(reply.text()).contains(Integer.toString(CONTEXT));
    }

    @Test
    void chatsWithNoTokenLimitOutgrowTheCacheAndAllFinish() {
        // Choices of one request start together, so they are sure to compete.
        Map<String, Object> body = Map.of(
                "messages",
                List.of(Map.of("role", "user", "content", "Go on for ever.")),
                "ignore_eos",
                true,
                "n",
                5,
                "seed",
                1);

        JsonNode reply = stack.client().post("/v1/chat/completions", body).ok();

        assertThat(reply.path("choices").findValuesAsString("finish_reason"))
                .hasSize(5)
                .containsOnly("length");
        assertThat(reply.at("/usage/completion_tokens").asInt())
                .isEqualTo(5 * (CONTEXT - reply.at("/usage/prompt_tokens").asInt()));
        assertThat(new Client(stack.workers("decode").get(0).url()).metric("baton_requests_set_aside_total"))
                .isPositive();
        stack.awaitIdle();
    }
}
