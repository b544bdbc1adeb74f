package dev.baton.system;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.protocol.DecodeEvent;
import dev.baton.protocol.GenerateRequest;
import dev.baton.protocol.Owner;
import dev.baton.protocol.PromptSource;
import dev.baton.protocol.Sampling;
import dev.baton.protocol.WorkerApi;
import dev.baton.system.stack.Client;
import dev.baton.system.stack.Lines;
import dev.baton.system.stack.Requests;
import dev.baton.system.stack.Stack;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;
import tools.jackson.databind.JsonNode;

/** Seeded answers from a worker with drafts, beside those of one without. In 32 bits, rounding decides no token. */
class DraftsIT {
    private static final int[] PROMPT = Requests.tokens(1, 50);
    private static final int ANSWER = 400;
    /** The tokens of the letters a and b. With only those, an answer repeats itself. */
    private static final Map<Integer, Float> TWO_LETTERS = Map.of(5 + 'a', 100f, 5 + 'b', 96f);

    private static final Sampling FREE = sampling(TWO_LETTERS, null);
    private static final Sampling UNDER_A_GRAMMAR =
            sampling(Map.of(5 + 'a', 100f, 5 + 'b', 100f), "root ::= (\"aabbbabaabababbbbaaabbaab\" [ab] [ab])+");

    static final List<Sampling> SAMPLINGS = List.of(FREE, UNDER_A_GRAMMAR);

    private static Stack stack;

    private record Answer(List<Integer> tokens, int drafted, int accepted) {}

    @BeforeAll
    static void start() {
        stack = Stack.builder()
                .everyWorker(
                        "--baton.engine.kv-type=f32",
                        "--baton.engine.flash-attention=false",
                        // So that a slow machine drafts too.
                        "--baton.engine.max-gap=10s",
                        "--baton.worker.lease-timeout=1h")
                .worker("decode", "--baton.model-name=plain")
                .worker("decode", "--baton.model-name=drafting", "--baton.engine.speculation=ngram")
                .start();
    }

    @AfterAll
    static void stop() {
        if (stack != null) {
            stack.close();
        }
    }

    private static Sampling sampling(Map<Integer, Float> bias, String grammar) {
        return new Sampling(1, 0, 1, 0, 7, 0, 0.001f, 1, bias, 0, true, grammar, null);
    }

    /** Asks as a frontend does that resumes an answer after these tokens. */
    private static Answer ask(int worker, Sampling sampling, List<Integer> soFar) {
        int[] tokens = IntStream.concat(Arrays.stream(PROMPT), soFar.stream().mapToInt(i -> i))
                .toArray();
        var request = new GenerateRequest(
                tokens, PROMPT.length, ANSWER, sampling, null, PromptSource.LOCAL, 0, new Owner(0, 0, 0), null);
        var client = new Client(
                stack.workers().get(worker).url(),
                "Authorization",
                "Bearer " + Stack.TOKEN,
                WorkerApi.FRONTEND_HEADER,
                "test");
        var output = new ArrayList<>(soFar);
        int drafted = 0;
        int accepted = 0;
        try (Lines lines = client.stream(WorkerApi.GENERATE, request)) {
            for (JsonNode line : lines.rest()) {
                DecodeEvent event = Client.JSON.treeToValue(line, DecodeEvent.class);
                if (event instanceof DecodeEvent.Token token) {
                    output.add(token.id());
                } else if (event instanceof DecodeEvent.Drafted draft) {
                    drafted += draft.tokens();
                    accepted += draft.accepted();
                }
            }
        }
        return new Answer(output, drafted, accepted);
    }

    @ParameterizedTest
    @FieldSource("SAMPLINGS")
    void theTokensAreTheSameFromTheStartAndAfterAResumption(Sampling sampling) {
        Answer plain = ask(0, sampling, List.of());
        List<Answer> drafting = IntStream.of(0, 1, 77, 250)
                .mapToObj(resumedAt -> ask(1, sampling, plain.tokens().subList(0, resumedAt)))
                .toList();

        assertThat(plain.tokens()).hasSize(ANSWER).containsAll(TWO_LETTERS.keySet());
        assertThat(plain.drafted()).isZero();
        assertThat(drafting).extracting(Answer::tokens).containsOnly(plain.tokens());
        assertThat(drafting)
                .as("drafts were both accepted and refused")
                .anyMatch(answer -> answer.accepted() > 0)
                .anyMatch(answer -> answer.accepted() < answer.drafted());
    }

    @Test
    void theReplyAndTheMetricsCountTheDrafts() {
        var worker = new Client(stack.workers().get(1).url());
        double before = worker.metric("baton_draft_tokens_total", "accepted");
        Object request = Requests.greedy(PROMPT, ANSWER, "model", "drafting", "logit_bias", Map.of(5 + 'a', 100));
        JsonNode report =
                stack.client().post(Requests.COMPLETIONS, request).ok().path("baton");

        assertThat(report.path("accepted_tokens").asInt(0))
                .isPositive()
                .isEqualTo(report.path("drafted_tokens").asInt(0))
                .isEqualTo((int) (worker.metric("baton_draft_tokens_total", "accepted") - before));
    }
}
