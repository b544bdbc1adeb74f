package dev.baton.transfer.gpu.binding;

import com.sun.jna.Native;
import java.util.List;
import java.util.function.IntSupplier;

/** AMD's HIP runtime. */
public final class HipRuntime implements GpuRuntime {
    private final HipApi hip;

    /** @param files names or paths of the library, tried in order */
    public HipRuntime(List<String> files) {
        hip = VendorLibrary.load(HipApi.class, files);
    }

    @Override
    public int deviceCount() {
        int[] count = {0};
        check("hipGetDeviceCount", hip.hipGetDeviceCount(count));
        return count[0];
    }

    @Override
    public String name(int device) {
        byte[] text = new byte[VendorLibrary.TEXT_BYTES];
        check("hipDeviceGetName", hip.hipDeviceGetName(text, text.length, device));
        return Native.toString(text);
    }

    @Override
    public String pciBusId(int device) {
        byte[] text = new byte[VendorLibrary.TEXT_BYTES];
        check("hipDeviceGetPCIBusId", hip.hipDeviceGetPCIBusId(text, text.length, device));
        return Native.toString(text);
    }

    @Override
    public boolean canAccessPeer(int device, int peer) {
        int[] can = {0};
        check("hipDeviceCanAccessPeer", hip.hipDeviceCanAccessPeer(can, device, peer));
        return can[0] != 0;
    }

    @Override
    public void enablePeerAccess(int device, int peer) {
        on(device, "hipDeviceEnablePeerAccess", () -> {
            int status = hip.hipDeviceEnablePeerAccess(peer, 0);
            return status == VendorLibrary.PEER_ACCESS_ALREADY_ENABLED ? forgive() : status;
        });
    }

    @Override
    public long allocate(int device, long size) {
        long[] base = {0};
        on(device, "hipMalloc", () -> hip.hipMalloc(base, size));
        return base[0];
    }

    @Override
    public void free(int device, long base) {
        on(device, "hipFree", () -> hip.hipFree(base));
    }

    @Override
    public Extent extentOf(int device, long address) {
        long[] base = {0};
        long[] size = {0};
        on(device, "hipMemGetAddressRange", () -> hip.hipMemGetAddressRange(base, size, address));
        return new Extent(base[0], size[0]);
    }

    @Override
    public byte[] exportHandle(int device, long base) {
        byte[] handle = new byte[HANDLE_BYTES];
        on(device, "hipIpcGetMemHandle", () -> hip.hipIpcGetMemHandle(handle, base));
        return handle;
    }

    @Override
    public long openHandle(int device, byte[] handle) {
        long[] base = {0};
        on(device, "hipIpcOpenMemHandle", () -> {
            int status = hip.hipIpcOpenMemHandle(base, IpcHandle.of(handle), VendorLibrary.LAZY_PEER_ACCESS);
            if (status != HipApi.INVALID_VALUE) {
                return status;
            }
            // The one flag that this call takes is 0 in ROCm 5.2, and 1 in current releases.
            forgive();
            return hip.hipIpcOpenMemHandle(base, IpcHandle.of(handle), 0);
        });
        return base[0];
    }

    @Override
    public void closeHandle(int device, long base) {
        on(device, "hipIpcCloseMemHandle", () -> hip.hipIpcCloseMemHandle(base));
    }

    @Override
    public long createStream(int device) {
        long[] stream = {0};
        on(
                device,
                "hipStreamCreateWithFlags",
                () -> hip.hipStreamCreateWithFlags(stream, VendorLibrary.STREAM_NON_BLOCKING));
        return stream[0];
    }

    @Override
    public void destroyStream(int device, long stream) {
        on(device, "hipStreamDestroy", () -> hip.hipStreamDestroy(stream));
    }

    @Override
    public void copy(int device, long stream, long from, long to, long length) {
        on(device, "hipMemcpyAsync", () -> hip.hipMemcpyAsync(to, from, length, HipApi.MEMCPY_DEFAULT, stream));
    }

    @Override
    public void zero(int device, long stream, long address, long length) {
        on(device, "hipMemsetAsync", () -> hip.hipMemsetAsync(address, 0, length, stream));
    }

    @Override
    public void synchronize(int device, long stream) {
        on(device, "hipStreamSynchronize", () -> hip.hipStreamSynchronize(stream));
    }

    private void on(int device, String name, IntSupplier call) {
        int[] previous = {0};
        check("hipGetDevice", hip.hipGetDevice(previous));
        if (previous[0] == device) {
            check(name, call.getAsInt());
            return;
        }
        check("hipSetDevice", hip.hipSetDevice(device));
        try {
            check(name, call.getAsInt());
        } finally {
            hip.hipSetDevice(previous[0]);
        }
    }

    private void check(String call, int status) {
        if (status != 0) {
            forgive();
            throw VendorLibrary.failure(call, status, hip.hipGetErrorName(status));
        }
    }

    /** Clears the thread's last error, which other users of HIP in this process would take for their own. */
    private int forgive() {
        hip.hipGetLastError();
        return 0;
    }
}
