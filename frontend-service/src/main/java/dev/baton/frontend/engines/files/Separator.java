package dev.baton.frontend.engines.files;

import java.util.BitSet;
import java.util.stream.IntStream;

/** Chooses the character that {@link GuardedText} puts into a name. It has to come back as a token of its own. */
final class Separator {
    private Separator() {}

    /** The first control character that is a token, and part of no longer one; failing that, the first that is a token. */
    static char choose(byte[][] tokens) {
        var alone = new BitSet();
        var merged = new BitSet();
        for (byte[] token : tokens) {
            for (byte b : token) {
                (token.length == 1 ? alone : merged).set(Byte.toUnsignedInt(b));
            }
        }
        // Not white space, which an added token beside it may swallow.
        int[] candidates = IntStream.range(1, ' ')
                .filter(c -> !Character.isWhitespace(c) && alone.get(c))
                .toArray();
        return (char) IntStream.concat(IntStream.of(candidates).filter(c -> !merged.get(c)), IntStream.of(candidates))
                .findFirst()
                .orElse(1);
    }
}
