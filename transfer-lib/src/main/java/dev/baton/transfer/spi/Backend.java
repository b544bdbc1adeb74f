package dev.baton.transfer.spi;

import dev.baton.transfer.MemoryKind;
import java.util.List;
import java.util.Optional;

/**
 * Moves bytes over one transport, and nothing else. The engine owns the authenticated control connection, liveness,
 * bounds checks, notifications, the lifetime of regions, backend choice, resting and metrics.
 *
 * <p>A link has one direction: its initiator writes to and reads from its target. The engine carries every byte array
 * below, of at most {@link #MAX_HANDSHAKE_BYTES}, over the control connection.
 *
 * <pre>
 * initiator                                 target
 * link = backend.connect(peer)
 * link.offer()              ------------>   inbound = backend.accept(peer, offer)
 * link.establish(answer)    <------------   inbound.answer()
 *
 * first use of a region     ------------>   registration = backend.register(memory), once per region
 * link.attach(memory, key)  <------------   registration.key()
 * link.post(operation) ...
 * </pre>
 *
 * <p><b>Threads.</b> Any method here may be called from any thread, several at once. {@link #canHandle} and
 * {@link Link#post} never wait. All others may block, for no longer than the configured peer timeout, and are never
 * called from a thread that belongs to the backend. A backend's threads are daemons, sleep while idle, and have ended
 * when the {@code close} of their owner returns.
 *
 * <p><b>Errors.</b> Throw {@link dev.baton.transfer.TransferException} with reason and remedy; never abort the process.
 *
 * <p><b>Closing.</b> The engine closes each object once. It closes an attachment when no operation uses it, before or
 * after its link; a registration when no operation uses it and its peers have detached or been cut off; then the
 * allocation; and the backend last of all.
 */
public interface Backend extends AutoCloseable {
    int MAX_HANDSHAKE_BYTES = 60 * 1024;

    /** Lines for the log and for {@code probe}: devices, limits, and what was chosen. */
    List<String> describe();

    /** A few bytes that peers see in {@link PeerInfo#advertisement}, if {@link #canHandle} needs any. */
    default byte[] advertisement() {
        return new byte[0];
    }

    /**
     * Whether a route may work. Asked before every operation, so it must be cheap. Saying yes promises nothing: only
     * {@link Link#establish} proves that a peer is reachable, or on this node.
     */
    boolean canHandle(Route route);

    /** Makes memory usable on this backend, on either side of an operation. Called on first use. */
    Registration register(Memory memory);

    /** Starts a link to a peer. */
    Link connect(PeerInfo peer);

    /** The target's half of a link. Throwing refuses it, and the initiator gets the reason. */
    Inbound accept(PeerInfo peer, byte[] offer);

    /**
     * Zeroed memory of the backend's own making: GPU memory, or host memory that it can share. The engine asks its
     * backends in order of preference, and uses plain host memory when none answers.
     *
     * @param device the GPU's ordinal in this process; 0 for host memory
     */
    default Optional<Allocation> allocate(MemoryKind kind, int device, long size) {
        return Optional.empty();
    }

    /** Present on a backend that allocates GPU memory. */
    default Optional<DeviceCopier> deviceCopier() {
        return Optional.empty();
    }

    @Override
    void close();
}
