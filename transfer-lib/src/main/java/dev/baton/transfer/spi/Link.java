package dev.baton.transfer.spi;

import java.util.concurrent.CompletableFuture;

/** The initiator's half of a link. A link that has failed is closed and never used again; the engine makes a new one. */
public interface Link extends AutoCloseable {
    /** The engine refuses more operations than this in flight on one link, so a backend's queue needs no limit. */
    int MAX_IN_FLIGHT = 4096;

    byte[] offer();

    /** Finishes the handshake. Throws if the peer turns out to be unreachable on this transport. */
    void establish(byte[] answer);

    /** Opens one of the peer's regions with its {@link Registration#key()}. May run while operations are in flight. */
    Attachment attach(Memory remote, byte[] key);

    /**
     * Starts an operation without waiting, from any thread: what the device has no room for is queued. The engine has
     * checked every range and keeps both regions alive until the future completes. Operations may finish in any order.
     *
     * <p>The future succeeds when a write's bytes are in the peer's memory, or a read's in ours. It fails only once the
     * backend has stopped touching the local memory. {@code OUT_OF_BOUNDS} and {@code EXHAUSTED} refuse one operation;
     * any other failure ends the link. It may be completed on any thread, with none of the backend's locks held; what
     * the engine chains to it does not block. A backend needs no timer: the engine closes a link that stands still or
     * whose peer is lost.
     */
    CompletableFuture<Void> post(Operation operation);

    /** Fails what is in flight before it returns, even if the peer is frozen. A later or racing post fails too. */
    @Override
    void close();
}
