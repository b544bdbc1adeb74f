package dev.baton.frontend.routing;

/** What a failed call means for the worker and for the request. */
public enum FailureKind {
    /** The connection broke, or the engine failed. */
    DIED,
    SILENT,
    UNREACHABLE,
    /** It is shutting down, or is not the worker that it was at the last poll. */
    DRAINING,
    OVERLOADED,
    /** Another request needed the KV. */
    PREEMPTED,
    LEASE_EXPIRED,
    /** The blocks did not arrive, or were bad. */
    TRANSFER,
    /** The worker cannot compute a prompt, and no other is left to send it one. */
    NO_SENDER,
    /** The worker's own count shows that the tokens already passed on are not its answer. */
    MISCOUNTED,
    TOO_LONG,
    INVALID
}
