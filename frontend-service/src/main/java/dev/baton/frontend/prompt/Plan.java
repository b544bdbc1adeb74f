package dev.baton.frontend.prompt;

import dev.baton.frontend.cluster.ServedModel;
import dev.baton.frontend.request.Options;
import dev.baton.protocol.Sampling;
import java.util.List;

/**
 * All that a completion keeps of its request while it runs.
 *
 * @param echoes the text of each prompt, or none unless the options ask for an echo
 * @param sampling that of the options, with the grammar
 */
public record Plan(
        ServedModel model,
        List<int[]> prompts,
        List<String> echoes,
        Options options,
        Sampling sampling,
        OutputConstraint constraint) {

    /** For each choice, which also ends at the context limit. */
    public int maxTokens() {
        Options.TokenLimit limit = options.maxTokens();
        return limit == null ? model.contextLimit() : Math.min(limit.tokens(), model.contextLimit());
    }

    /** An estimate of the parts that a client can make large. */
    public long heapBytes() {
        return prompts.stream().mapToLong(prompt -> prompt.length).sum() * Integer.BYTES
                + echoes.stream().mapToLong(String::length).sum() * Character.BYTES
                + constraint.heapBytes()
                + (long) options.stops().totalLength() * (Character.BYTES + Integer.BYTES)
                + (sampling.logitBias().size() + options.stopTokens().size()) * 48L;
    }
}
