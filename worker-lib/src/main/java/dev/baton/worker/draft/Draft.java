package dev.baton.worker.draft;

import java.util.Arrays;

/**
 * Tokens that may follow an answer.
 *
 * @param chances element i is the probability that token i and all before it are right
 */
@SuppressWarnings("ArrayRecordComponent") // It is made at every step, and never compared.
public record Draft(int[] tokens, double[] chances) {
    public static final Draft NONE = new Draft(new int[0], new double[0]);

    public int length() {
        return tokens.length;
    }

    public Draft first(int count) {
        return count == length() ? this : new Draft(Arrays.copyOf(tokens, count), Arrays.copyOf(chances, count));
    }
}
