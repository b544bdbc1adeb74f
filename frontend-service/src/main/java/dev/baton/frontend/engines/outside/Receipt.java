package dev.baton.frontend.engines.outside;

import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * What a prefill leg ends with. It is good for one decode leg.
 *
 * @param claim what the decode worker needs to get the KV
 * @param cachedTokens the prompt tokens that the prefill worker did not compute
 * @param answer all of the output, if it ended on the prefill worker, which then keeps no KV
 */
public record Receipt(
        JsonNode claim, int cachedTokens, @Nullable Chunk answer) {}
