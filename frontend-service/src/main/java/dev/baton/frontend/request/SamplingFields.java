package dev.baton.frontend.request;

import dev.baton.frontend.error.ApiException;
import dev.baton.protocol.Sampling;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/** The fields that choose each token, with OpenAI's ranges and defaults. */
public final class SamplingFields {
    private SamplingFields() {}

    /** The grammar is left out: it depends on the model's tool format. */
    public static Sampling read(Field body, @Nullable Integer topLogprobs) {
        int topK = Math.max(0, body.get("top_k").integer(-1, Integer.MAX_VALUE, 0));
        float topP = body.get("top_p").number(0, 1, 1);
        // OpenAI takes a top_p of 0 for the likeliest token alone.
        boolean likeliestOnly = topP == 0;
        // llama-server's name for the repetition penalty.
        float repeatPenalty = body.get("repeat_penalty").number(0.01, 10, 1);
        return new Sampling(
                body.get("temperature").number(0, 2, 1),
                likeliestOnly ? 1 : topK,
                likeliestOnly ? 1 : topP,
                body.get("min_p").number(0, 1, 0),
                seed(body.get("seed")),
                body.get("presence_penalty").number(-2, 2, 0),
                body.get("frequency_penalty").number(-2, 2, 0),
                body.get("repetition_penalty").number(0.01, 10, repeatPenalty),
                logitBias(body.get("logit_bias")),
                body.get("min_tokens").integer(0, Integer.MAX_VALUE, 0),
                body.get("ignore_eos").flag(false),
                null,
                topLogprobs);
    }

    private static long seed(Field seed) {
        if (!seed.present()) {
            return ThreadLocalRandom.current().nextLong();
        }
        if (!seed.node().isNumber()) {
            throw seed.wrongType("an integer");
        }
        BigDecimal value = seed.node().decimalValue();
        BigInteger whole = value.toBigInteger();
        int bits = whole.signum() < 0 ? Long.SIZE - 1 : Long.SIZE;
        if (value.compareTo(new BigDecimal(whole)) != 0 || whole.bitLength() > bits) {
            throw seed.invalid("must be an integer of 64 bits, signed or unsigned, not " + seed.node());
        }
        return whole.longValue();
    }

    private static Map<Integer, Float> logitBias(Field biases) {
        var byToken = new HashMap<Integer, Float>();
        biases.members(Limits.LOGIT_BIASES).forEach((key, bias) -> {
            if (!key.matches("\\d{1,9}")) {
                throw biases.invalid("must have token ids as its keys, not " + ApiException.quote(key));
            }
            if (bias.present()) {
                byToken.put(Integer.valueOf(key), bias.number(-100, 100, 0));
            }
        });
        return Map.copyOf(byToken);
    }
}
