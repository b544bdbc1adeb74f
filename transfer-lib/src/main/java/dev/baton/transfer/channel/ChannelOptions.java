package dev.baton.transfer.channel;

import dev.baton.transfer.TransferException;
import dev.baton.transfer.TransferException.Kind;

/**
 * A channel's sizes are those of its receiver, whose memory they bound. Each side uses its own GPU.
 *
 * @param slotBytes the unit of credit; a block takes as many neighbouring slots as it needs
 * @param slots the number of slots in each connection's ring
 * @param maxBlockBytes the largest block; one that exceeds the ring gets memory of its own, one such block at a time
 * @param gpuStaging makes a sender under {@code auto} prefer GPU peer copy, at the cost of two host-device copies
 * @param gpuDevice the ordinal of the GPU that holds the ring, when a GPU peer copy carries the blocks
 */
public record ChannelOptions(long slotBytes, int slots, long maxBlockBytes, boolean gpuStaging, int gpuDevice) {
    public static final int MAX_SLOTS = 1024;
    /** The most for a ring, and for a block. */
    public static final long MAX_BYTES = 1L << 38;

    public ChannelOptions {
        check(slots >= 1 && slots <= MAX_SLOTS, "A ring has 1 to " + MAX_SLOTS + " slots, not " + slots);
        check(
                slotBytes >= 1 && slotBytes <= MAX_BYTES / slots,
                "A ring has 1 to " + MAX_BYTES + " bytes, not " + slots + " slots of " + slotBytes);
        check(
                maxBlockBytes >= 1 && maxBlockBytes <= MAX_BYTES,
                "The block limit is 1 to " + MAX_BYTES + " bytes, not " + maxBlockBytes);
        check(gpuDevice >= 0, "A GPU's ordinal cannot be " + gpuDevice);
    }

    /** 16 slots of 1 MiB, and blocks of up to 4 GiB. */
    public static ChannelOptions defaults() {
        return new ChannelOptions(1 << 20, 16, 4L << 30, false, 0);
    }

    public ChannelOptions withSlots(long slotBytes, int slots) {
        return new ChannelOptions(slotBytes, slots, maxBlockBytes, gpuStaging, gpuDevice);
    }

    public ChannelOptions withMaxBlockBytes(long maxBlockBytes) {
        return new ChannelOptions(slotBytes, slots, maxBlockBytes, gpuStaging, gpuDevice);
    }

    public ChannelOptions withGpuStaging(boolean gpuStaging) {
        return new ChannelOptions(slotBytes, slots, maxBlockBytes, gpuStaging, gpuDevice);
    }

    public ChannelOptions withGpuDevice(int gpuDevice) {
        return new ChannelOptions(slotBytes, slots, maxBlockBytes, gpuStaging, gpuDevice);
    }

    long ringBytes() {
        return slotBytes * slots;
    }

    private static void check(boolean valid, String reason) {
        if (!valid) {
            throw new TransferException(Kind.INVALID_CONFIG, reason);
        }
    }
}
