package dev.baton.transfer.binding;

import com.sun.jna.Native;
import com.sun.jna.Platform;
import com.sun.jna.Pointer;
import dev.baton.transfer.TransferException;
import dev.baton.transfer.TransferException.Kind;
import dev.baton.transfer.spi.Allocation;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;

/** Off-heap host memory by address. */
public final class HostMemory {
    /** The most that one buffer of {@link #views} covers, since a buffer is indexed by int. */
    public static final int MAX_VIEW_BYTES = 1 << 30;

    static final int HUGE_PAGE_BYTES = 2 << 20;

    private static final int MADV_HUGEPAGE = 14;
    private static final AtomicLong MAPPED_BYTES = new AtomicLong();

    private HostMemory() {}

    /** Zeroed and page-aligned. Pages cost nothing until touched, and closing hands them back to the system. */
    public static Allocation allocate(long size) {
        Allocation memory = map(0, size, Libc.MAP_PRIVATE | Libc.MAP_ANONYMOUS, -1);
        if (Platform.isLinux() && size >= HUGE_PAGE_BYTES) {
            // The kernel copies and pins huge pages faster. One that has none refuses, which does no harm.
            Libc.madvise(memory.address(), size, MADV_HUGEPAGE);
        }
        return memory;
    }

    /** Bytes allocated or mapped by this class and not yet closed. */
    public static long mappedBytes() {
        return MAPPED_BYTES.get();
    }

    /** A big-endian direct buffer that is valid only as long as the memory is. */
    public static ByteBuffer view(long address, int length) {
        return length == 0
                ? ByteBuffer.allocateDirect(0)
                : new Pointer(address).getByteBuffer(0, length).order(ByteOrder.BIG_ENDIAN);
    }

    /** Consecutive buffers that cover a range of any length. */
    public static List<ByteBuffer> views(long address, long length) {
        var views = new ArrayList<ByteBuffer>();
        for (long at = 0; at < length; at += MAX_VIEW_BYTES) {
            views.add(view(address + at, (int) Math.min(MAX_VIEW_BYTES, length - at)));
        }
        return views;
    }

    public static long addressOf(ByteBuffer direct) {
        return Pointer.nativeValue(Native.getDirectBufferPointer(direct));
    }

    public static void copy(long from, long to, long length) {
        Libc.memcpy(to, from, length);
    }

    /** The kernel takes {@code hint} as the address if that is free, and otherwise chooses one. */
    static Allocation map(long hint, long size, int flags, int descriptor) {
        long address = Libc.mmap(hint, size, Libc.PROT_READ_WRITE, flags, descriptor, 0);
        if (address == -1) {
            throw new TransferException(
                    Kind.EXHAUSTED,
                    "Cannot map " + size + " bytes: " + Libc.strerror(Native.getLastError()),
                    "Use smaller regions or fewer slots, or raise the process's memory limit.");
        }
        MAPPED_BYTES.addAndGet(size);
        return new Mapping(address, size, new AtomicBoolean());
    }

    private record Mapping(long address, long size, AtomicBoolean closed) implements Allocation {
        @Override
        public void close() {
            if (closed.compareAndSet(false, true)) {
                Libc.munmap(address, size);
                MAPPED_BYTES.addAndGet(-size);
            }
        }
    }
}
