package dev.baton.protocol;

import org.jspecify.annotations.Nullable;

/**
 * Asks a decode worker for the tokens that follow.
 *
 * @param tokens the prompt, then whatever earlier attempts generated; such a request goes ahead of new ones, and is
 *     never refused for a full queue or a long wait
 * @param maxTokens bounds all of the output, earlier attempts' too; the worker also stops at its context limit
 * @param localPrefillLimit when no more than this many tokens are missing before the last, the worker computes them
 *     itself without asking: 0 always waits for blocks, unless nothing is missing
 */
public record GenerateRequest(
        int[] tokens,
        int promptLength,
        int maxTokens,
        Sampling sampling,
        @Nullable String cacheSalt,
        int localPrefillLimit) {}
