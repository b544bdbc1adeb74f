package dev.baton.transfer.gpu.binding;

import com.sun.jna.Structure;

/** {@code hipIpcMemHandle_t} and {@code CUipcMemHandle}, which are opened by value. Public only for JNA. */
@Structure.FieldOrder("reserved")
public final class IpcHandle extends Structure implements Structure.ByValue {
    public byte[] reserved = new byte[GpuRuntime.HANDLE_BYTES];

    static IpcHandle of(byte[] bytes) {
        var handle = new IpcHandle();
        System.arraycopy(bytes, 0, handle.reserved, 0, GpuRuntime.HANDLE_BYTES);
        return handle;
    }
}
