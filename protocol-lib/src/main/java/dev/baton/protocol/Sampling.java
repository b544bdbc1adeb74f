package dev.baton.protocol;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * How to choose each token. Nothing is left to a default, so that another worker can go on with the same answer.
 *
 * @param temperature 0 is greedy
 * @param topK 0 is off, as are a {@code topP} of 1, a {@code minP} of 0 and a {@code repetitionPenalty} of 1
 * @param minTokens counts all of the output, also what earlier workers generated
 * @param grammar GBNF with a rule named {@code root}
 * @param topLogprobs null for no log probabilities, else how many alternatives go with each token's own
 */
public record Sampling(
        float temperature,
        int topK,
        float topP,
        float minP,
        long seed,
        float presencePenalty,
        float frequencyPenalty,
        float repetitionPenalty,
        Map<Integer, Float> logitBias,
        int minTokens,
        boolean ignoreEos,
        @Nullable String grammar,
        @Nullable Integer topLogprobs) {

    public Sampling withSeed(long other) {
        return new Sampling(
                temperature,
                topK,
                topP,
                minP,
                other,
                presencePenalty,
                frequencyPenalty,
                repetitionPenalty,
                logitBias,
                minTokens,
                ignoreEos,
                grammar,
                topLogprobs);
    }
}
