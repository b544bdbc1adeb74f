package dev.baton.protocol;

import org.jspecify.annotations.Nullable;

/**
 * Asks a prefill worker to compute all of {@code tokens} but the last, and to push the blocks that the ticket lacks.
 *
 * @param tokens with {@code cacheSalt}, the same as in the {@link GenerateRequest}
 * @param fingerprint the decode worker's
 */
public record PrefillRequest(int[] tokens, @Nullable String cacheSalt, Ticket ticket, Fingerprint fingerprint) {}
