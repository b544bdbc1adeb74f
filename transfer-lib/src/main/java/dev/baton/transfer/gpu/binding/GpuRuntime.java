package dev.baton.transfer.gpu.binding;

/**
 * What peer copies need from a vendor's runtime. Thread-safe. A runtime's current device belongs to the OS thread, so
 * each call names its device and leaves the thread's own choice as it found it. A failure is a
 * {@link dev.baton.transfer.TransferException} that names the call and the vendor's error.
 */
public interface GpuRuntime {
    int HANDLE_BYTES = 64;

    /** One call to the vendor's allocator. */
    record Extent(long base, long size) {}

    /** Throws where the runtime finds no device or no driver. */
    int deviceCount();

    String name(int device);

    /** The name that is the same in every process, whatever its list of visible devices. */
    String pciBusId(int device);

    boolean canAccessPeer(int device, int peer);

    /** May be repeated. */
    void enablePeerAccess(int device, int peer);

    /** The contents are undefined. */
    long allocate(int device, long size);

    void free(int device, long base);

    Extent extentOf(int device, long address);

    byte[] exportHandle(int device, long base);

    /** Maps another process's whole allocation for copies that {@code device} makes, and returns its base. */
    long openHandle(int device, byte[] handle);

    void closeHandle(int device, long base);

    long createStream(int device);

    void destroyStream(int device, long stream);

    /** Queues a copy. Either side may be host memory. */
    void copy(int device, long stream, long from, long to, long length);

    /** Queues a fill with zeros. */
    void zero(int device, long stream, long address, long length);

    void synchronize(int device, long stream);
}
