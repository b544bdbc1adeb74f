package dev.baton.transfer.gpu.binding;

import com.sun.jna.Native;
import com.sun.jna.Pointer;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.IntSupplier;

/** NVIDIA's driver API, in each device's primary context, which is the one that llama.cpp uses too. */
public final class CudaRuntime implements GpuRuntime {
    private final CudaApi cuda;
    /** Retained on first use and never released: a context costs GPU memory, and its end frees others' allocations. */
    private final Map<Integer, Long> contexts = new ConcurrentHashMap<>();

    /** @param files names or paths of the library, tried in order */
    public CudaRuntime(List<String> files) {
        cuda = VendorLibrary.load(CudaApi.class, files);
        check("cuInit", cuda.cuInit(0));
    }

    @Override
    public int deviceCount() {
        int[] count = {0};
        check("cuDeviceGetCount", cuda.cuDeviceGetCount(count));
        return count[0];
    }

    @Override
    public String name(int device) {
        byte[] text = new byte[VendorLibrary.TEXT_BYTES];
        check("cuDeviceGetName", cuda.cuDeviceGetName(text, text.length, handleOf(device)));
        return Native.toString(text);
    }

    @Override
    public String pciBusId(int device) {
        byte[] text = new byte[VendorLibrary.TEXT_BYTES];
        check("cuDeviceGetPCIBusId", cuda.cuDeviceGetPCIBusId(text, text.length, handleOf(device)));
        return Native.toString(text);
    }

    @Override
    public boolean canAccessPeer(int device, int peer) {
        int[] can = {0};
        check("cuDeviceCanAccessPeer", cuda.cuDeviceCanAccessPeer(can, handleOf(device), handleOf(peer)));
        return can[0] != 0;
    }

    @Override
    public void enablePeerAccess(int device, int peer) {
        long peerContext = contextOf(peer);
        on(device, "cuCtxEnablePeerAccess", () -> {
            int status = cuda.cuCtxEnablePeerAccess(peerContext, 0);
            return status == VendorLibrary.PEER_ACCESS_ALREADY_ENABLED ? 0 : status;
        });
    }

    @Override
    public long allocate(int device, long size) {
        long[] base = {0};
        on(device, "cuMemAlloc", () -> cuda.cuMemAlloc_v2(base, size));
        return base[0];
    }

    @Override
    public void free(int device, long base) {
        on(device, "cuMemFree", () -> cuda.cuMemFree_v2(base));
    }

    @Override
    public Extent extentOf(int device, long address) {
        long[] base = {0};
        long[] size = {0};
        on(device, "cuMemGetAddressRange", () -> cuda.cuMemGetAddressRange_v2(base, size, address));
        return new Extent(base[0], size[0]);
    }

    @Override
    public byte[] exportHandle(int device, long base) {
        byte[] handle = new byte[HANDLE_BYTES];
        on(device, "cuIpcGetMemHandle", () -> cuda.cuIpcGetMemHandle(handle, base));
        return handle;
    }

    @Override
    public long openHandle(int device, byte[] handle) {
        long[] base = {0};
        on(
                device,
                "cuIpcOpenMemHandle",
                () -> cuda.cuIpcOpenMemHandle_v2(base, IpcHandle.of(handle), VendorLibrary.LAZY_PEER_ACCESS));
        return base[0];
    }

    @Override
    public void closeHandle(int device, long base) {
        on(device, "cuIpcCloseMemHandle", () -> cuda.cuIpcCloseMemHandle(base));
    }

    @Override
    public long createStream(int device) {
        long[] stream = {0};
        on(device, "cuStreamCreate", () -> cuda.cuStreamCreate(stream, VendorLibrary.STREAM_NON_BLOCKING));
        return stream[0];
    }

    @Override
    public void destroyStream(int device, long stream) {
        on(device, "cuStreamDestroy", () -> cuda.cuStreamDestroy_v2(stream));
    }

    @Override
    public void copy(int device, long stream, long from, long to, long length) {
        on(device, "cuMemcpyAsync", () -> cuda.cuMemcpyAsync(to, from, length, stream));
    }

    @Override
    public void zero(int device, long stream, long address, long length) {
        on(device, "cuMemsetD8Async", () -> cuda.cuMemsetD8Async(address, (byte) 0, length, stream));
    }

    @Override
    public void synchronize(int device, long stream) {
        on(device, "cuStreamSynchronize", () -> cuda.cuStreamSynchronize(stream));
    }

    private int handleOf(int ordinal) {
        int[] device = {0};
        check("cuDeviceGet", cuda.cuDeviceGet(device, ordinal));
        return device[0];
    }

    private long contextOf(int device) {
        return contexts.computeIfAbsent(device, ordinal -> {
            long[] context = {0};
            check("cuDevicePrimaryCtxRetain", cuda.cuDevicePrimaryCtxRetain(context, handleOf(ordinal)));
            return context[0];
        });
    }

    private void on(int device, String name, IntSupplier call) {
        check("cuCtxPushCurrent", cuda.cuCtxPushCurrent_v2(contextOf(device)));
        try {
            check(name, call.getAsInt());
        } finally {
            cuda.cuCtxPopCurrent_v2(new long[1]);
        }
    }

    private void check(String call, int status) {
        if (status != 0) {
            long[] name = {0};
            boolean known = cuda.cuGetErrorName(status, name) == 0 && name[0] != 0;
            throw VendorLibrary.failure(call, status, known ? new Pointer(name[0]).getString(0) : "an error");
        }
    }
}
