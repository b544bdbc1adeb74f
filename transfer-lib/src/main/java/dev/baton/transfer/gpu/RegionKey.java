package dev.baton.transfer.gpu;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.baton.transfer.TransferException;
import dev.baton.transfer.TransferException.Kind;
import dev.baton.transfer.gpu.binding.GpuRuntime;
import java.nio.ByteBuffer;

/**
 * How a peer finds a region in GPU memory.
 *
 * <pre>
 * 0            8                 16       24        28           32       96
 * | allocation | allocation size | offset | process | descriptor | handle | PCI bus id ...
 * </pre>
 *
 * @param allocation random for each export, since a runtime may give the same handle to a later allocation
 * @param offset of the region in its allocation, the whole of which is what a handle names
 */
record RegionKey(
        long allocation, long allocationSize, long offset, HandleLock.Address lock, byte[] handle, String busId) {
    private static final int FIXED_BYTES = 3 * Long.BYTES + 2 * Integer.BYTES + GpuRuntime.HANDLE_BYTES;
    private static final int MAX_BUS_ID_BYTES = 32;

    byte[] encode() {
        return ByteBuffer.allocate(FIXED_BYTES + busId.length())
                .putLong(allocation)
                .putLong(allocationSize)
                .putLong(offset)
                .putInt(lock.process())
                .putInt(lock.descriptor())
                .put(handle)
                .put(busId.getBytes(US_ASCII))
                .array();
    }

    /** Refuses a key whose allocation does not hold a region of this size. */
    static RegionKey decode(byte[] bytes, long regionSize) {
        int busIdBytes = bytes.length - FIXED_BYTES;
        if (busIdBytes <= 0 || busIdBytes > MAX_BUS_ID_BYTES) {
            throw new TransferException(Kind.PROTOCOL, "A GPU region's key cannot be " + bytes.length + " bytes long");
        }
        ByteBuffer fields = ByteBuffer.wrap(bytes);
        var key = new RegionKey(
                fields.getLong(),
                fields.getLong(),
                fields.getLong(),
                new HandleLock.Address(fields.getInt(), fields.getInt()),
                new byte[GpuRuntime.HANDLE_BYTES],
                new String(bytes, FIXED_BYTES, busIdBytes, US_ASCII));
        fields.get(key.handle());
        if (key.offset < 0 || key.offset > key.allocationSize || regionSize > key.allocationSize - key.offset) {
            throw new TransferException(Kind.OUT_OF_BOUNDS, "The peer's GPU region lies outside its allocation");
        }
        return key;
    }
}
