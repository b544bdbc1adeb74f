package dev.baton.protocol;

import org.jspecify.annotations.Nullable;

/**
 * Asks a worker to push the blocks that the ticket lacks, of all of {@code tokens} but the last.
 *
 * @param tokens with {@code cacheSalt}, the same as in the {@link GenerateRequest}
 * @param fingerprint the receiving worker's
 * @param heldTicket null to compute the blocks. For a move, the {@link Hold held} stream that has them, with exactly
 *     these tokens; even a draining or full worker serves that
 */
public record PrefillRequest(
        int[] tokens,
        @Nullable String cacheSalt,
        Ticket ticket,
        Fingerprint fingerprint,
        @Nullable Long heldTicket,
        Owner owner) {}
