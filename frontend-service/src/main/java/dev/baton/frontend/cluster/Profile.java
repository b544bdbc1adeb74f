package dev.baton.frontend.cluster;

import dev.baton.protocol.ModelCard;
import org.jspecify.annotations.Nullable;

/** What stays the same for one incarnation of a worker, besides its status. */
public interface Profile {
    /** The {@link #engine} of Baton's own workers. */
    String BATON = "baton";

    /** The program that the worker is. */
    String engine();

    ModelCard card();

    /** Whether it generates only from a prefill worker's KV, and never computes a prompt itself. */
    boolean needsSender();

    /** What is amiss with a worker that answers its polls, if anything is known to be. */
    default @Nullable String trouble() {
        return null;
    }

    /** That of one of Baton's own workers. */
    record Own(ModelCard card) implements Profile {
        @Override
        public String engine() {
            return BATON;
        }

        @Override
        public boolean needsSender() {
            return false;
        }
    }
}
