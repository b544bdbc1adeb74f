package dev.baton.engine;

import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;

/** Bias and the three penalties, applied to just the tokens that they concern. */
final class Penalties {
    private final SamplingOptions options;
    private final BitSet seen = new BitSet();
    private final Map<Integer, Integer> timesGenerated = new HashMap<>();

    Penalties(SamplingOptions options, int[] prompt) {
        this.options = options;
        for (int token : prompt) {
            seen.set(token);
        }
    }

    void record(int token) {
        seen.set(token);
        if (options.presencePenalty() != 0 || options.frequencyPenalty() != 0) {
            timesGenerated.merge(token, 1, Integer::sum);
        }
    }

    void apply(float[] logits) {
        float repetition = options.repetitionPenalty();
        if (repetition != 1) {
            for (int token = seen.nextSetBit(0); token >= 0; token = seen.nextSetBit(token + 1)) {
                logits[token] = logits[token] > 0 ? logits[token] / repetition : logits[token] * repetition;
            }
        }
        timesGenerated.forEach(
                (token, times) -> logits[token] -= options.presencePenalty() + times * options.frequencyPenalty());
        options.logitBias().forEach((token, bias) -> logits[token] += bias);
    }
}
