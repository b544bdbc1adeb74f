package dev.baton.transfer.gpu.binding;

import com.sun.jna.Library;

/** From {@code cuda.h}, under the names to which its macros lead. Results come back in arrays of one. */
interface CudaApi extends Library {
    int cuGetErrorName(int status, long[] name);

    int cuInit(int flags);

    int cuDeviceGetCount(int[] count);

    int cuDeviceGet(int[] device, int ordinal);

    int cuDeviceGetName(byte[] name, int length, int device);

    int cuDeviceGetPCIBusId(byte[] busId, int length, int device);

    int cuDeviceCanAccessPeer(int[] can, int device, int peer);

    int cuDevicePrimaryCtxRetain(long[] context, int device);

    int cuCtxPushCurrent_v2(long context);

    int cuCtxPopCurrent_v2(long[] context);

    int cuCtxEnablePeerAccess(long peerContext, int flags);

    int cuMemAlloc_v2(long[] base, long size);

    int cuMemFree_v2(long base);

    int cuMemGetAddressRange_v2(long[] base, long[] size, long address);

    int cuIpcGetMemHandle(byte[] handle, long base);

    int cuIpcOpenMemHandle_v2(long[] base, IpcHandle handle, int flags);

    int cuIpcCloseMemHandle(long base);

    int cuStreamCreate(long[] stream, int flags);

    int cuStreamDestroy_v2(long stream);

    int cuStreamSynchronize(long stream);

    int cuMemcpyAsync(long to, long from, long length, long stream);

    int cuMemsetD8Async(long address, byte value, long length, long stream);
}
