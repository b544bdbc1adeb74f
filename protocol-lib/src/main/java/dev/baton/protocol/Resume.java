package dev.baton.protocol;

/**
 * Ends a ticket's epoch. For {@code REMOTE} the stream then carries a new {@link DecodeEvent.AwaitingBlocks}. It has no
 * effect on a request that has ended, already has its whole prompt, or is computing the prompt itself.
 */
public record Resume(long ticket, Source source) {
    /** Who computes the rest of the prompt. */
    public enum Source {
        REMOTE,
        LOCAL
    }
}
