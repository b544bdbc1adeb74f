package dev.baton.decode.schedule;

import java.time.Duration;

/**
 * The bounds that the decode scheduler works within.
 *
 * @param chunkTokens prompt tokens in a batch while nobody streams
 * @param sharedChunkTokens prompt tokens in a batch beside streams, each of which waits for them
 * @param queueTimeout the longest wait of a new request for KV room, and of any request for its next block
 */
public record DecodeLimits(int chunkTokens, int sharedChunkTokens, Duration queueTimeout) {
    /** KV room is reserved this far past the prompt, and grows in steps of this size. */
    static final int HEADROOM_TOKENS = 128;

    /** Blocks taken in between two steps while anyone streams. */
    static final int IMPORTS_PER_STEP = 8;
}
