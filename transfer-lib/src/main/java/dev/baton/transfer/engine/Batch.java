package dev.baton.transfer.engine;

import dev.baton.transfer.TransferException;
import dev.baton.transfer.TransferException.Kind;
import dev.baton.transfer.Transport;
import dev.baton.transfer.spi.Operation;
import dev.baton.transfer.spi.Operation.Range;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Ranges to copy between one local region and one of a peer's. Not thread-safe; it may be submitted many times. */
public final class Batch {
    public static final int MAX_RANGES = Operation.MAX_RANGES;

    final Region local;
    final RegionDescriptor remote;
    final List<Range> ranges = new ArrayList<>();
    byte @Nullable [] notification;

    @Nullable
    Transport transport;

    private Batch(Region local, RegionDescriptor remote) {
        this.local = local;
        this.remote = remote;
    }

    /** With no ranges added, a batch only proves that the two regions can reach each other. */
    public static Batch between(Region local, RegionDescriptor remote) {
        return new Batch(local, remote);
    }

    /** Ranges that overlap at their destination may land in any order. Bounds are checked on submission. */
    public Batch add(long localOffset, long remoteOffset, long length) {
        if (ranges.size() == MAX_RANGES) {
            throw new TransferException(
                    Kind.EXHAUSTED, "A batch holds at most " + MAX_RANGES + " ranges", "Split it into several.");
        }
        if (length != 0) {
            ranges.add(new Range(localOffset, remoteOffset, length));
        }
        return this;
    }

    /** The peer's handler gets this message after every byte has arrived, and never if the batch fails. */
    public Batch thenNotify(byte[] message) {
        notification = Connection.checked(message).clone();
        return this;
    }

    /** Uses this transport or fails, where the engine would otherwise choose. */
    public Batch via(Transport transport) {
        this.transport = transport;
        return this;
    }
}
