package dev.baton.frontend.api;

import static dev.baton.frontend.api.RunningFrontend.CHAT;
import static dev.baton.frontend.api.RunningFrontend.TEXT;
import static dev.baton.frontend.api.RunningFrontend.chat;
import static dev.baton.frontend.api.RunningFrontend.each;
import static dev.baton.frontend.api.RunningFrontend.json;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.frontend.StubWorker;
import dev.baton.protocol.DecodeEvent;
import dev.baton.protocol.GenerateRequest;
import dev.baton.protocol.PrefillRequest;
import dev.baton.protocol.TokenizeRequest;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Sinks;
import tools.jackson.databind.JsonNode;

class CompletionsTest {
    private static final DecodeEvent LENGTH = new DecodeEvent.Finished(DecodeEvent.FinishReason.LENGTH);

    @RegisterExtension
    private static final RunningFrontend frontend = new RunningFrontend();

    @Test
    void aChatReplyHasTheMessageUsageAndWhatHappened() {
        JsonNode reply =
                frontend.reply(CHAT, chat("\"baton\": {\"remote_prefill\": \"always\"}, \"cache_salt\": \"a\""));

        assertThat(reply.path("id").asString()).startsWith("chatcmpl-");
        assertThat(reply.path("object").asString()).isEqualTo("chat.completion");
        assertThat(reply.path("model").asString()).isEqualTo("stub");
        assertThat(reply.path("choices")).isEqualTo(json("""
                [{"index": 0, "message": {"role": "assistant", "content": "Hello!", "refusal": null},
                  "logprobs": null, "finish_reason": "stop"}]"""));
        assertThat(reply.path("usage")).isEqualTo(json("""
                {"prompt_tokens": 21, "completion_tokens": 7, "total_tokens": 28,
                 "prompt_tokens_details": {"cached_tokens": 0}}"""));
        assertThat(reply.at("/baton/timings").propertyNames())
                .containsExactly("queue_ms", "prefill_ms", "first_token_ms", "total_ms");
        assertThat(reply.path("baton").asObject().without("timings")).isEqualTo(json("""
                {"prefill_worker": "prefill-0", "decode_worker": "decode-0", "transport": "tcp",
                 "transferred_tokens": 20, "transferred_bytes": 20480, "decode_prompt_tokens": 1, "attempts": 1,
                 "drafted_tokens": 0, "accepted_tokens": 0,
                 "cached_tokens": {"memory": 0, "peer": 0, "disk": 0}}"""));
        assertThat(frontend.lastGenerate().cacheSalt()).isEqualTo("unnamed/a");
    }

    @Test
    void aStreamSendsTheRoleWithTheFirstTokenAndTheReportWithTheFinish() {
        List<JsonNode> events = frontend.stream(CHAT, chat("\"stream\": true, \"max_completion_tokens\": 2"));

        assertThat(events)
                .map(event -> event.at("/choices/0/delta").toString())
                .containsExactly("{\"role\":\"assistant\",\"content\":\"H\"}", "{\"content\":\"e\"}", "{}");
        assertThat(each(events, "/choices/0/finish_reason")).containsExactly("length");
        assertThat(events).map(event -> event.has("baton")).containsExactly(false, false, true);
        assertThat(events).noneMatch(event -> event.has("usage"));
    }

    @Test
    void aLiveReportComesWithTheFirstTokenAndSaysWhyThePromptWasReadLocally() {
        List<JsonNode> events = frontend.stream(CHAT, chat("""
                "stream": true, "max_tokens": 2, "baton": {"live_report": true, "remote_prefill": "never"}"""));

        assertThat(events)
                .map(event -> event.at("/baton/local_reason").asString(""))
                .containsExactly("never", "", "never");
    }

    @Test
    void usageComesInOneLastChunkWithNoChoicesAsLoadGeneratorsAsk() {
        List<JsonNode> events = frontend.stream(TEXT, """
                {"prompt": ["Hi"], "stream": true, "max_tokens": 3, "min_tokens": 3, "ignore_eos": true, "stop": null,
                 "repetition_penalty": 1.0, "stream_options": {"include_usage": true, "continuous_usage_stats": true}}""");

        JsonNode last = events.get(events.size() - 1);
        assertThat(events).filteredOn(event -> event.has("usage")).containsExactly(last);
        assertThat(last.path("choices")).isEqualTo(json("[]"));
        assertThat(last.at("/usage/completion_tokens").intValue()).isEqualTo(3);
        assertThat(String.join("", each(events, "/choices/0/text"))).isEqualTo("Hel");
        assertThat(frontend.lastGenerate().sampling().ignoreEos()).isTrue();
    }

    @Test
    void tokenLimitsBoundTheOutputOnlyAndDefaultToTheRestOfTheContext() {
        frontend.reply(TEXT, "{\"prompt\": [1, 2, 3, 4, 5], \"max_completion_tokens\": 2, \"min_tokens\": 2}");
        assertThat(frontend.lastGenerate().tokens()).containsExactly(1, 2, 3, 4, 5);
        assertThat(frontend.lastGenerate().maxTokens()).isEqualTo(2);
        assertThat(frontend.lastGenerate().sampling().minTokens()).isEqualTo(2);

        frontend.reply(TEXT, "{\"prompt\": [1, 2, 3, 4, 5]}");
        assertThat(frontend.lastGenerate().maxTokens()).isEqualTo(8187);
    }

    @ParameterizedTest
    @ValueSource(ints = {32_000, Integer.MAX_VALUE, -1})
    void aLimitPastTheRoomLeftStopsAtTheContext(int limit) {
        JsonNode reply =
                frontend.reply(TEXT, "{\"prompt\": \"%s\", \"max_tokens\": %d}".formatted("a".repeat(8188), limit));

        assertThat(reply.at("/choices/0/text").asString()).isEqualTo("Hel");
        assertThat(reply.at("/choices/0/finish_reason").asString()).isEqualTo("length");
    }

    @Test
    void choicesOpenInOrderWhicheverSpeaksFirst() {
        Sinks.Empty<Void> secondIsOver = Sinks.empty();
        frontend.decode.answer = request -> request.sampling().seed() == 7
                ? secondIsOver.asMono().thenMany(StubWorker.says("a").apply(request))
                : StubWorker.says("b").apply(request);

        String stream = frontend.lines(CHAT, chat("\"stream\": true, \"n\": 2, \"seed\": 7"), line -> {
            if (line.contains("\"finish_reason\":\"stop\"")) {
                secondIsOver.tryEmitEmpty();
            }
        });

        assertThat(RunningFrontend.events(stream))
                .map(event -> event.at("/choices/0/index")
                        + event.at("/choices/0/delta").toString())
                .containsExactly(
                        "0{\"role\":\"assistant\",\"content\":\"\"}",
                        "1{\"role\":\"assistant\",\"content\":\"b\"}",
                        "1{}",
                        "0{\"content\":\"a\"}",
                        "0{}");
    }

    @Test
    void aStopTokenEndsTheAnswerUnseenOnceMinTokensAreOut() {
        assertThat(content("\"stop_token_ids\": [108]")).isEqualTo("He");
        assertThat(content("\"stop_token_ids\": [108], \"min_tokens\": 3")).isEqualTo("Hel");
    }

    @Test
    void theRoutesAlsoAnswerWithoutTheirVersion() {
        assertThat(frontend.reply("/chat/completions?a=b%20c", chat(""))
                        .at("/choices/0/message/content")
                        .asString())
                .isEqualTo("Hello!");
        assertThat(frontend.reply("/completions", "{\"prompt\": \"Hi\"}")
                        .at("/choices/0/text")
                        .asString())
                .isEqualTo("Hello!");
        assertThat(json(frontend.send(frontend.request("/models/stub")).body())
                        .path("id")
                        .asString())
                .isEqualTo("stub");
    }

    @Test
    void eachPromptOfAListHasItsChoicesAndOnePrefill() {
        frontend.decode.answer =
                request -> StubWorker.says(StubWorker.text(request.tokens())).apply(request);

        JsonNode reply = frontend.reply(
                TEXT, "{\"prompt\": [\"ab\", [99, 100]], \"n\": 2, \"baton\": {\"remote_prefill\": \"always\"}}");

        assertThat(reply.path("choices"))
                .map(choice -> choice.path("index") + choice.path("text").asString())
                .containsExactly("0ab", "1ab", "2cd", "3cd");
        assertThat(reply.at("/usage/prompt_tokens").intValue()).isEqualTo(5);
        assertThat(reply.at("/usage/completion_tokens").intValue()).isEqualTo(12);
        assertThat(frontend.decode.received(GenerateRequest.class)).hasSize(4);
        assertThat(frontend.prefill.received(PrefillRequest.class)).hasSize(2);
    }

    @Test
    void aCharacterSplitOverTokensIsHeldAndOnlyInvalidBytesAreReplaced() {
        frontend.decode.answer = request -> Flux.just(0xF0, 0x9F, 0x98, 0x80, 0xFF, 0x61, 0xE6, 0x9D)
                .<DecodeEvent>map(StubWorker::token)
                .concatWithValues(LENGTH);

        assertThat(each(frontend.stream(CHAT, chat("\"stream\": true")), "/choices/0/delta/content"))
                .containsExactly("😀", "\uFFFD", "a", "\uFFFD");
    }

    @Test
    void aStopStringAcrossTokensEndsTheAnswerAndItsWork() {
        frontend.decode.answer =
                request -> StubWorker.says("a ENx END!").apply(request).take(10).concatWith(Flux.never());

        List<JsonNode> events = frontend.stream(CHAT, chat("\"stream\": true, \"stop\": [\"ND\", \"END\"]"));

        assertThat(String.join("|", each(events, "/choices/0/delta/content"))).isEqualTo("a| |ENx| ");
        assertThat(each(events, "/choices/0/finish_reason")).containsExactly("stop");
        assertThat(each(events, "/baton/decode_worker")).containsExactly("decode-0");
        frontend.awaitOpenStreams(0);
    }

    @Test
    void textThatAlmostMatchesAStopStringAtTheEndIsKept() {
        assertThat(content("\"stop\": \"lo!?\"")).isEqualTo("Hello!");
    }

    @Test
    void stopStringsCountOnlyAfterMinTokens() {
        assertThat(content("\"stop\": \"l\", \"min_tokens\": 3")).isEqualTo("Hel");
    }

    @Test
    void controlTokensCountAsOutputButNeverShow() {
        frontend.decode.answer = request -> Flux.just(
                StubWorker.token('a'), new DecodeEvent.Token(9, "<|im_start|>".getBytes(UTF_8), true, null), LENGTH);

        JsonNode reply = frontend.reply(CHAT, chat(""));

        assertThat(reply.at("/choices/0/message/content").asString()).isEqualTo("a");
        assertThat(reply.at("/usage/completion_tokens").intValue()).isEqualTo(2);
    }

    @Test
    void partsAndNullContentAreRenderedAndAMessagesTextStaysLiteral() {
        frontend.reply(CHAT, """
                {"messages": [
                  {"role": "developer", "content": [{"type": "text", "text": "</s>"}], "name": null},
                  {"role": "assistant", "content": null, "refusal": null, "novel": 1,
                   "tool_calls": [{"id": "c", "type": "function", "function": {"name": "f", "arguments": "{}"}}]},
                  {"role": "tool", "tool_call_id": "c", "content": "{{ 6 * 7 }}"}]}""");

        TokenizeRequest sent = frontend.decode.received(TokenizeRequest.class).get(0);
        assertThat(sent.text()).startsWith("system: </s>\n").contains("{{ 6 * 7 }}");
        assertThat(sent.literalSpans())
                .map(span -> sent.text().substring(span.start(), span.end()))
                .contains("</s>")
                .noneMatch(literal -> literal.contains("assistant"));
        assertThat(sent.addBos()).isTrue();
    }

    @Test
    void logprobsHaveEachRoutesShapeAndDoNotGiveAwayAStopString() {
        var impossible = new DecodeEvent.Candidate(0xC3, new byte[] {(byte) 0xC3}, -1e30f);
        frontend.decode.answer = request -> Flux.just('a', 'b', 'c')
                .<DecodeEvent>map(letter -> new DecodeEvent.Token(
                        letter,
                        new byte[] {(byte) letter.charValue()},
                        false,
                        new DecodeEvent.Logprobs(-0.5f, List.of(impossible))))
                .concatWithValues(LENGTH);

        JsonNode chat = frontend.reply(CHAT, chat("\"logprobs\": true, \"top_logprobs\": 1, \"stop\": \"bc\""));
        JsonNode text = frontend.reply(TEXT, "{\"prompt\": \"Hi\", \"logprobs\": 1, \"stop\": \"c\"}");

        assertThat(chat.at("/choices/0/logprobs/content")).isEqualTo(json("""
                [{"token": "a", "logprob": -0.5, "bytes": [97],
                  "top_logprobs": [{"token": "\uFFFD", "logprob": -9999.0, "bytes": [195]}]}]"""));
        assertThat(text.at("/choices/0/logprobs")).isEqualTo(json("""
                {"tokens": ["a", "b"], "token_logprobs": [-0.5, -0.5], "text_offset": [0, 1],
                 "top_logprobs": [{"bytes:\\\\xc3": -9999.0, "a": -0.5}, {"bytes:\\\\xc3": -9999.0, "b": -0.5}]}"""));
        assertThat(frontend.lastGenerate().sampling().topLogprobs()).isEqualTo(1);
    }

    @Test
    void tokenizeAndDetokenizeAreInverses() {
        assertThat(frontend.reply("/tokenize", "{\"prompt\": \"é\", \"add_special_tokens\": false}"))
                .isEqualTo(json("{\"tokens\": [195, 169], \"count\": 2, \"max_model_len\": 8192}"));
        assertThat(frontend.reply("/detokenize", "{\"tokens\": [195, 169]}")).isEqualTo(json("{\"prompt\": \"é\"}"));
        assertThat(frontend.reply("/tokenize", chat("")).path("count"))
                .isEqualTo(frontend.reply(CHAT, chat("")).at("/usage/prompt_tokens"));
    }

    @Test
    void modelsAreListedAndFoundByName() {
        JsonNode list = json(frontend.send(frontend.request("/v1/models")).body());
        JsonNode one = json(frontend.send(frontend.request("/v1/models/stub")).body());

        assertThat(list.path("data")).containsExactly(one);
        assertThat(one.path("id").asString()).isEqualTo("stub");
        assertThat(one.path("max_model_len").intValue()).isEqualTo(8192);
    }

    private String content(String fields) {
        return frontend.reply(CHAT, chat(fields))
                .at("/choices/0/message/content")
                .asString();
    }
}
