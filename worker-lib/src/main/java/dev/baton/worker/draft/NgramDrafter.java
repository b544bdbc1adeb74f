package dev.baton.worker.draft;

import dev.baton.protocol.TokenChain;
import java.util.Arrays;

/**
 * Finds the longest earlier passage that ends as the answer now does, and guesses that the answer goes on copying it.
 *
 * <p>The longer the two have agreed, the likelier they agree on one token more. It learns how likely from every token of the
 * answer, whether or not a draft was tried there.
 */
public final class NgramDrafter implements Drafter {
    /** Passages are found by their last this many tokens. */
    private static final int GRAM = 3;

    /** Of the passages with that ending, the latest this many are compared. */
    private static final int CANDIDATES = 32;

    /** Agreement beyond this length tells nothing more. */
    private static final int LONGEST = 64;

    /** How many observed tokens the assumed chances are worth. */
    private static final double PRIOR_WEIGHT = 4;

    private static final int NOWHERE = 0;

    private final TokenChain chain;
    /** By an ending's hash, the position after its latest occurrence. */
    private final int[] latest;
    /** By the logarithm of the agreed length. */
    private final int[] guesses = new int[level(LONGEST) + 1];

    private final int[] hits = new int[guesses.length];

    /** By position, the one before it whose ending has the same hash. */
    private int[] earlier;
    /** The chain's length that has been read. */
    private int end;
    /** The position of the token that would be copied next. */
    private int source;

    private int agreed;

    public NgramDrafter(TokenChain chain) {
        this.chain = chain;
        latest = new int[Integer.highestOneBit(Math.max(1024, chain.length()))];
        earlier = new int[chain.length() + 1];
        while (end < chain.length()) {
            advance();
        }
        findSource();
    }

    @Override
    public Draft propose(int most) {
        while (end < chain.length()) {
            follow(chain.token(end));
        }
        if (agreed < GRAM || most < 1) {
            return Draft.NONE;
        }
        int[] tokens = new int[most];
        double[] chances = new double[most];
        double chance = 1;
        int[] supposed = new int[guesses.length];
        for (int i = 0; i < most; i++) {
            // A passage that runs into the draft itself is a repetition.
            tokens[i] = source + i < end ? chain.token(source + i) : tokens[source + i - end];
            int length = Math.min(agreed + i, LONGEST);
            chance *= chanceAfter(length, supposed[level(length)]++);
            chances[i] = chance;
        }
        return new Draft(tokens, chances);
    }

    /**
     * Before anything is observed, a third after three tokens, and 97% after 64.
     *
     * @param supposed the draft's earlier tokens at this level. This one matters only if they were right, so they count as hits
     */
    private double chanceAfter(int length, int supposed) {
        double assumed = (length - 2.0) / length;
        int level = level(length);
        return (hits[level] + supposed + PRIOR_WEIGHT * assumed) / (guesses[level] + supposed + PRIOR_WEIGHT);
    }

    private void follow(int token) {
        if (agreed >= GRAM) {
            boolean right = chain.token(source++) == token;
            guesses[level(agreed)]++;
            hits[level(agreed)] += right ? 1 : 0;
            agreed = right ? Math.min(agreed + 1, LONGEST) : 0;
        }
        advance();
        findSource();
    }

    private void advance() {
        if (++end == earlier.length) {
            earlier = Arrays.copyOf(earlier, end + end / 2 + LONGEST);
        }
        if (end >= GRAM) {
            int hash = 0;
            for (int position = end - GRAM; position < end; position++) {
                hash = (hash + chain.token(position)) * 0x9E3779B1;
            }
            int slot = hash >>> Integer.numberOfLeadingZeros(latest.length - 1);
            earlier[end] = latest[slot];
            latest[slot] = end;
        }
    }

    /** Keeps the passage that is being copied, unless another agrees for longer. */
    private void findSource() {
        int candidate = earlier[end];
        for (int tried = 0; tried < CANDIDATES && candidate != NOWHERE && agreed < LONGEST; tried++) {
            int length = 0;
            while (length < Math.min(candidate, LONGEST)
                    && chain.token(candidate - 1 - length) == chain.token(end - 1 - length)) {
                length++;
            }
            if (length >= GRAM && length > agreed) {
                source = candidate;
                agreed = length;
            }
            candidate = earlier[candidate];
        }
    }

    private static int level(int length) {
        return Integer.SIZE - Integer.numberOfLeadingZeros(length);
    }
}
