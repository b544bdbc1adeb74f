package dev.baton.engine;

import org.jspecify.annotations.Nullable;

/**
 * What a loaded model says of itself.
 *
 * @param slidingWindow the window of its windowed layers, or 0
 * @param rope its RoPE settings, for comparing
 * @param bos the token id, or -1 with an empty {@code bosText} if it has none; {@code eos} likewise
 * @param addsBos whether its prompts start with BOS
 */
public record ModelInfo(
        String architecture,
        int vocabularySize,
        int trainedContext,
        boolean recurrent,
        boolean hybrid,
        int slidingWindow,
        String rope,
        @Nullable String chatTemplate,
        int bos,
        String bosText,
        int eos,
        String eosText,
        boolean addsBos) {

    /** Whether a sequence can be handed over only as a whole state, and not in blocks. */
    public boolean wholeState() {
        return recurrent || hybrid;
    }
}
