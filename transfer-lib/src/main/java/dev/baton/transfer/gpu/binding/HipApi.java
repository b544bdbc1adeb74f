package dev.baton.transfer.gpu.binding;

import com.sun.jna.Library;

/** From {@code hip/hip_runtime_api.h}. Pointers pass as longs, and results come back in arrays of one. */
interface HipApi extends Library {
    int INVALID_VALUE = 1;
    int MEMCPY_DEFAULT = 4;

    String hipGetErrorName(int status);

    int hipGetLastError();

    int hipGetDeviceCount(int[] count);

    int hipGetDevice(int[] device);

    int hipSetDevice(int device);

    int hipDeviceGetName(byte[] name, int length, int device);

    int hipDeviceGetPCIBusId(byte[] busId, int length, int device);

    int hipDeviceCanAccessPeer(int[] can, int device, int peer);

    int hipDeviceEnablePeerAccess(int peer, int flags);

    int hipMalloc(long[] base, long size);

    int hipFree(long base);

    int hipMemGetAddressRange(long[] base, long[] size, long address);

    int hipIpcGetMemHandle(byte[] handle, long base);

    int hipIpcOpenMemHandle(long[] base, IpcHandle handle, int flags);

    int hipIpcCloseMemHandle(long base);

    int hipStreamCreateWithFlags(long[] stream, int flags);

    int hipStreamDestroy(long stream);

    int hipStreamSynchronize(long stream);

    int hipMemcpyAsync(long to, long from, long length, int kind, long stream);

    int hipMemsetAsync(long address, int value, long length, long stream);
}
