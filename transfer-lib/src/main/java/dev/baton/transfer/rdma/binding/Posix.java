package dev.baton.transfer.rdma.binding;

import com.sun.jna.Native;
import com.sun.jna.Platform;

/** The Linux calls that waiting on a device needs. */
final class Posix {
    static final int F_SETFL = 4;
    static final int O_NONBLOCK = 0x800;
    static final int O_CLOEXEC = 0x80000;
    static final int POLLIN = 1;
    static final int EINTR = 4;

    static {
        Native.register(Posix.class, Platform.C_LIBRARY_NAME);
    }

    private Posix() {}

    static native long calloc(long count, long size);

    static native int fcntl(int descriptor, int command, int argument);

    static native int eventfd(int initial, int flags);

    static native int eventfd_write(int descriptor, long value);

    static native int poll(long descriptors, long count, int timeoutMillis);

    static native int close(int descriptor);

    static native int getpagesize();

    static native String strerror(int errno);
}
