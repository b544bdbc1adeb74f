package dev.baton.protocol;

import org.jspecify.annotations.Nullable;

/**
 * Asks a worker for the tokens that follow.
 *
 * @param tokens the prompt, then whatever earlier attempts generated; such a request goes ahead of new ones, and never
 *     times out in the queue
 * @param maxTokens bounds all of the output, earlier attempts' too; the worker also stops at its context limit
 * @param source moot when the cache has every token before the last
 * @param expectedCachedTokens the premise of {@code LOCAL}: a worker whose cache has fewer asks for blocks instead
 * @param scoreFrom the first prompt token to be {@link DecodeEvent.Scored}, or null for none. It needs the source
 *     {@code LOCAL} and log probabilities in {@code sampling}, and allows a {@code maxTokens} of 0
 */
public record GenerateRequest(
        int[] tokens,
        int promptLength,
        int maxTokens,
        Sampling sampling,
        @Nullable String cacheSalt,
        PromptSource source,
        int expectedCachedTokens,
        Owner owner,
        @Nullable Integer scoreFrom) {}
