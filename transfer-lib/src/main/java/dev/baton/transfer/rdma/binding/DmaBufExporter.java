package dev.baton.transfer.rdma.binding;

/** Gives a dma-buf descriptor for GPU memory. */
public interface DmaBufExporter {
    /** A registration holds the buffer itself, so the descriptor can be closed straight afterwards. */
    record DmaBuf(int descriptor, long offset) implements AutoCloseable {
        @Override
        public void close() {
            Posix.close(descriptor);
        }
    }

    static DmaBufExporter ofInstalledDrivers() {
        return new GpuDrivers("libcuda.so.1", "libhsa-runtime64.so.1");
    }

    /** Throws a {@link VerbsException} with each driver's reason. */
    DmaBuf export(long address, long length);
}
