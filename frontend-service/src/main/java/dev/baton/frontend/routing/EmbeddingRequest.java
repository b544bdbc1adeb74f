package dev.baton.frontend.routing;

import dev.baton.frontend.cluster.ServedModel;
import java.util.List;

/**
 * All that one client's request is to embed.
 *
 * @param model the one that made the inputs' token ids
 */
public record EmbeddingRequest(ServedModel model, List<int[]> inputs, Caller caller) {
    public int tokens() {
        return inputs.stream().mapToInt(input -> input.length).sum();
    }
}
