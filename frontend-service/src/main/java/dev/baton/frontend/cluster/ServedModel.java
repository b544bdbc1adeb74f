package dev.baton.frontend.cluster;

import dev.baton.protocol.ModelCard;

/**
 * A model with a ready decode worker, or an embedding model with any. Use one instance for all of a request: while weights are being replaced, a name
 * stands for two models whose token ids may differ.
 *
 * @param engine the program that its workers are
 * @param weights the digest of its files
 * @param contextLimit the largest among those workers, for prompt and output together
 */
public record ServedModel(String name, String engine, String weights, ModelCard card, int contextLimit) {
    /** Whether Baton's own workers serve it. */
    public boolean isOwn() {
        return engine.equals(Profile.BATON);
    }
}
