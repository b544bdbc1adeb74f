package dev.baton.frontend.cluster;

import dev.baton.protocol.WorkerStatus;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;

/** Asks one address who answers there, in one engine's protocol. Thread-safe. */
public interface Probe {
    /**
     * What a worker said.
     *
     * @param profile null for one that speaks another version of the protocol, and is never routed to
     */
    record Sighting(WorkerStatus status, @Nullable Profile profile) {}

    /** {@code last} is the incarnation that last answered there. The deadline is the caller's. */
    Mono<Sighting> read(@Nullable Worker last);

    /** Starts to read what has changed in the cache of a worker that has just answered a poll. */
    default void readCache(Worker worker) {}
}
