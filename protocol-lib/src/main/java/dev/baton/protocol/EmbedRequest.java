package dev.baton.protocol;

import java.util.List;

/**
 * Asks a worker of an embedding model for the vector of each input.
 *
 * @param inputs token ids, from 1 to {@link #MAX_INPUTS} sequences of them
 */
public record EmbedRequest(List<int[]> inputs, Owner owner) {
    public static final int MAX_INPUTS = 64;
}
