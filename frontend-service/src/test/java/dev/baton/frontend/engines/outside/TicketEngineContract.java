package dev.baton.frontend.engines.outside;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** What holds besides for an engine whose decode leg starts from a ticket, and can do without one. */
abstract class TicketEngineContract<W extends FakeWorker> extends EngineContract<W> {
    @Test
    void aShortPromptSkipsThePrefillLeg() {
        JsonNode reply = up.reply(TEXT, "'prompt': 'Hello there', 'max_tokens': 4");

        assertThat(text(reply)).isEqualTo(FakeWorker.answer(FakeWorker.encode("Hello there"), 4));
        assertThat(up.prefill).allMatch(worker -> worker.requests.isEmpty());
        assertThat(reply.at("/baton/transport").asString()).isEqualTo("none");
        assertThat(reply.at("/baton/decode_prompt_tokens").intValue()).isEqualTo(11 - 5);
        assertThat(reply.at("/usage/prompt_tokens_details/cached_tokens").intValue())
                .isEqualTo(5);
    }

    @Test
    void soDoesOneThatTheDecodeWorkerHasCached() {
        String decode = up.reply(TEXT, ASK).at("/baton/decode_worker").asString();
        JsonNode report = up.reply(TEXT, ASK).path("baton");

        assertThat(report.path("decode_worker").asString()).isEqualTo(decode);
        assertThat(report.path("transport").asString()).isEqualTo("none");
    }

    @Test
    void withNoPrefillWorkerLeftTheDecodeWorkerReadsThePrompt() {
        up.prefill.forEach(FakeWorker::kill);
        JsonNode reply = up.reply(TEXT, ASK);

        assertThat(text(reply)).isEqualTo(ANSWER);
        assertThat(reply.at("/baton/prefill_worker").isNull()).isTrue();
    }

    @Test
    void withoutTheEnginesEvidenceNoTransferIsClaimed() {
        up.decode.forEach(worker -> worker.givesNoAccount = true);
        JsonNode report = up.reply(TEXT, ASK).path("baton");

        assertThat(report.path("transport").asString()).isEqualTo("unconfirmed");
        assertThat(report.path("transferred_tokens").intValue()).isZero();
    }
}
