package dev.baton.transfer.channel;

import dev.baton.transfer.Transport;
import dev.baton.transfer.binding.HostMemory;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Contiguous host memory for one block, with the credit to send it. It may hold an earlier block's bytes. It is the
 * caller's until {@link #send} or {@link #close}, even if the channel breaks, and must not be touched afterwards.
 */
public final class Reservation implements AutoCloseable {
    final Staging staging;
    final SlotLedger.Credit credit;
    final long offset;
    private final BlockChannel channel;
    private final long size;
    private final AtomicBoolean spent = new AtomicBoolean();

    Reservation(BlockChannel channel, Staging staging, SlotLedger.Credit credit, long offset, long size) {
        this.channel = channel;
        this.staging = staging;
        this.credit = credit;
        this.offset = offset;
        this.size = size;
    }

    public long address() {
        checkUnspent(spent.get());
        return staging.region.address() + offset;
    }

    public long size() {
        return size;
    }

    /** Fresh views of the memory, in order: one for each GiB begun. */
    public List<ByteBuffer> buffers() {
        return HostMemory.views(address(), size);
    }

    /** Sends all the reserved bytes; see {@link #send(byte[], long)}. */
    public CompletableFuture<Transport> send(byte[] header) {
        return send(header, size);
    }

    /**
     * Sends the first {@code length} bytes, without waiting. Blocks arrive in the order of these calls.
     *
     * @param header at most {@link BlockChannel#MAX_HEADER_BYTES}, handed to the receiver as it is
     * @return the transport that put the block in the receiver's memory; fails only if the channel ends
     */
    public CompletableFuture<Transport> send(byte[] header, long length) {
        if (header.length > BlockChannel.MAX_HEADER_BYTES) {
            throw new IllegalArgumentException(
                    "A header holds at most " + BlockChannel.MAX_HEADER_BYTES + " bytes, not " + header.length);
        }
        if (length < 0 || length > size) {
            throw new IllegalArgumentException("Cannot send " + length + " bytes of a reservation of " + size);
        }
        checkUnspent(spent.getAndSet(true));
        return channel.send(this, header.clone(), length);
    }

    /** Gives the credit back unused. Does nothing after {@link #send}, so try-with-resources is always right. */
    @Override
    public void close() {
        if (spent.compareAndSet(false, true)) {
            releaseMemory();
            channel.giveBack(credit);
        }
    }

    void releaseMemory() {
        staging.uses.release();
        if (credit.oversize()) {
            staging.retire();
        }
    }

    private static void checkUnspent(boolean spent) {
        if (spent) {
            throw new IllegalStateException("The reservation has been sent or closed");
        }
    }
}
