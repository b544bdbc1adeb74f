package dev.baton.system;

import static dev.baton.system.stack.Requests.COMPLETIONS;
import static dev.baton.system.stack.Requests.greedy;
import static dev.baton.system.stack.Requests.tokens;
import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.system.stack.Client;
import dev.baton.system.stack.OneContext;
import dev.baton.system.stack.Stack;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

/** Three processes give what one context gives. */
class HandOverIT {
    private static final int OUTPUT = 24;

    private static Stack overTcp;
    private static OneContext reference;

    @BeforeAll
    static void start() {
        overTcp = Stack.builder().everyWorker("--baton.transfer.transport=tcp").start();
        reference = new OneContext("synthetic:tiny");
    }

    @AfterAll
    static void stop() {
        if (overTcp != null) {
            overTcp.close();
            reference.close();
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 63, 64, 65, 128, 1000})
    void overTcpColdAndCached(int length) {
        check(overTcp, "tcp", length);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 63, 64, 65, 128, 1000})
    void overSharedMemoryColdAndCached(int length) {
        check(Stack.shared(), "shm", length);
    }

    private static void check(Stack stack, String transport, int length) {
        int[] prompt = tokens(length, length);
        stack.awaitIdle();

        JsonNode cold = stack.client()
                .post(COMPLETIONS, greedy(prompt, OUTPUT, "logprobs", 1))
                .ok();
        reference.answer(prompt, OUTPUT).assertIs(cold);
        assertThat(cold.at("/baton/transport").asString()).isEqualTo(length == 1 ? "none" : transport);
        assertThat(cold.at("/baton/transferred_tokens").asInt()).isEqualTo(length - 1);
        assertThat(cold.at("/baton/transferred_bytes").asLong())
                .isGreaterThanOrEqualTo((length - 1) * reference.context().kvBytesPerToken());
        assertThat(cold.at("/baton/decode_prompt_tokens").asInt()).isEqualTo(1);
        assertThat(cold.at("/baton/attempts").asInt()).isEqualTo(1);
        assertThat(cold.at("/usage/prompt_tokens_details/cached_tokens").asInt())
                .isZero();

        int cached = (length - 1) / 64 * 64;
        JsonNode again = stack.client()
                .post(COMPLETIONS, greedy(prompt, OUTPUT, "logprobs", 1))
                .ok();
        reference.answerAgain(prompt, cached, OUTPUT).assertIs(again);
        assertThat(again.at("/baton/transferred_tokens").asInt()).isEqualTo(length - 1 - cached);
        assertThat(again.at("/usage/prompt_tokens_details/cached_tokens").asInt())
                .isEqualTo(cached);
    }

    @Test
    void aLocalPrefillGivesTheSameAnswer() {
        int[] prompt = tokens(-1, 700);
        JsonNode reply = overTcp.client()
                .post(COMPLETIONS, greedy(prompt, OUTPUT, "logprobs", 1, "baton", Map.of("remote_prefill", "never")))
                .ok();

        reference.answer(prompt, OUTPUT).assertIs(reply);
        assertThat(reply.at("/baton/transport").asString()).isEqualTo("none");
        assertThat(reply.at("/baton/decode_prompt_tokens").asInt()).isEqualTo(700);
    }

    @Test
    void aCacheSaltKeepsTenantsApart() {
        int[] prompt = tokens(-2, 200);

        assertThat(Stream.of("a", "b", "a")
                        .map(salt -> overTcp.client()
                                .post(COMPLETIONS, greedy(prompt, 1, "cache_salt", salt))
                                .ok())
                        .map(reply -> reply.at("/usage/prompt_tokens_details/cached_tokens")
                                .asInt()))
                .containsExactly(0, 0, 192);
    }

    @Test
    void severalChoicesShareOnePrefill() {
        var prefill = new Client(overTcp.workers("prefill").get(0).url());
        double before = prefill.metric("baton_prefill_time_seconds_count");

        JsonNode reply = overTcp.client()
                .post(COMPLETIONS, greedy(tokens(-3, 300), 8, "n", 3, "temperature", 1))
                .ok();

        assertThat(reply.path("choices").size()).isEqualTo(3);
        assertThat(prefill.metric("baton_prefill_time_seconds_count")).isEqualTo(before + 1);
    }
}
