package dev.baton.protocol;

import org.jspecify.annotations.Nullable;

/**
 * What a frontend needs to build prompts for a model without its file.
 *
 * @param chatTemplate null when the model has none
 * @param bosToken its text, or empty; likewise {@code eosToken}
 */
public record ModelCard(@Nullable String chatTemplate, String bosToken, String eosToken, int vocabularySize) {}
