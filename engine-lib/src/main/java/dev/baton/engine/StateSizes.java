package dev.baton.engine;

import dev.baton.engine.binding.NativeContext;
import dev.baton.engine.binding.NativeLog;

/**
 * The size of exported state, which is linear in the tokens.
 *
 * @param windowPerToken the part of {@code perToken} that belongs to sliding-window layers
 */
record StateSizes(long fixed, long perToken, long windowPerToken) {
    /** Decodes two tokens, since no formula holds for every architecture. That also pages the weights in. */
    static StateSizes measure(NativeContext context) {
        long[] whole = new long[2];
        long[] window = new long[2];
        for (int position = 0; position < 2; position++) {
            requireDecoded(context.decode(1, new int[] {0}, new int[] {position}, new int[] {0}, new byte[] {1}));
            whole[position] = context.stateSize(0);
            window[position] = context.windowStateSize(0);
        }
        context.remove(0);
        long perToken = whole[1] - whole[0];
        return new StateSizes(whole[0] - perToken, perToken, window[1] - window[0]);
    }

    static void requireDecoded(int code) {
        if (code != NativeContext.DECODED) {
            throw new EngineException(
                    "llama.cpp failed to compute a batch (code %d): %s.".formatted(code, NativeLog.takeErrors()),
                    "Check that the device works and has free memory, then restart the worker.");
        }
    }

    long of(int tokens) {
        return fixed + perToken * tokens;
    }
}
