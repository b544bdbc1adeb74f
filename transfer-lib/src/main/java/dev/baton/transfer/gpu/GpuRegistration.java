package dev.baton.transfer.gpu;

import dev.baton.transfer.TransferException;
import dev.baton.transfer.TransferException.Kind;
import dev.baton.transfer.gpu.binding.GpuRuntime.Extent;
import dev.baton.transfer.spi.Memory;
import dev.baton.transfer.spi.Registration;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/** A region of GPU memory. It gets a handle only when a peer asks, since not all device memory can have one. */
final class GpuRegistration implements Registration {
    private final HandleTable handles;
    private final Memory memory;
    private final String busId;
    private final Extent extent;
    private final LongConsumer onWithdrawn;
    private HandleTable.@Nullable Export export;

    /** @param onWithdrawn gets the allocation's base address on closing, if peers were given its handle */
    GpuRegistration(HandleTable handles, Memory memory, String busId, LongConsumer onWithdrawn) {
        this.onWithdrawn = onWithdrawn;
        this.handles = handles;
        this.memory = memory;
        this.busId = busId;
        extent = handles.runtime().extentOf(memory.device(), memory.address());
        if (memory.size() > extent.base() + extent.size() - memory.address()) {
            throw new TransferException(
                    Kind.OUT_OF_BOUNDS,
                    "A GPU region of " + memory.size() + " bytes runs past the end of its allocation",
                    "Register each allocation as a region of its own.");
        }
    }

    @Override
    public synchronized byte[] key() {
        if (export == null) {
            export = handles.export(memory.device(), extent);
        }
        return export.keyOf(memory.address(), busId).encode();
    }

    @Override
    public synchronized void close() {
        if (export != null) {
            export.release();
            export = null;
            onWithdrawn.accept(extent.base());
        }
    }
}
