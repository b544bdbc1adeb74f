package dev.baton.transfer.binding;

import com.sun.jna.Native;
import com.sun.jna.Platform;

/** The calls that 64-bit Linux and macOS share. Pointers pass as longs, so that a call allocates nothing. */
final class Libc {
    static final int PROT_NONE = 0;
    static final int PROT_READ_WRITE = 3;
    static final int MAP_SHARED = 1;
    static final int MAP_PRIVATE = 2;
    static final int MAP_ANONYMOUS = Platform.isMac() ? 0x1000 : 0x20;

    static {
        Native.register(Libc.class, Platform.C_LIBRARY_NAME);
    }

    private Libc() {}

    static native long mmap(long address, long length, int protection, int flags, int descriptor, long offset);

    static native int munmap(long address, long length);

    static native int madvise(long address, long length, int advice);

    static native long memcpy(long to, long from, long length);

    static native int close(int descriptor);

    static native String strerror(int errno);
}
