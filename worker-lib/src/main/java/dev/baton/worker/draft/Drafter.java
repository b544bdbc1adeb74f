package dev.baton.worker.draft;

import dev.baton.protocol.TokenChain;

/** Guesses how one answer goes on. A wrong guess costs time, and never changes the answer. Only the engine thread calls it. */
public interface Drafter {
    /** Makes the drafter of each answer. */
    interface Source {
        Source OFF = chain -> most -> Draft.NONE;

        /** The chain grows between calls of the drafter, by any number of tokens. */
        Drafter of(TokenChain chain);
    }

    /** At most that many tokens to follow the chain as it is now. */
    Draft propose(int most);
}
