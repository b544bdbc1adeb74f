package dev.baton.transfer.ucx.binding;

import com.sun.jna.Native;
import com.sun.jna.Platform;
import com.sun.jna.Pointer;
import java.util.function.LongConsumer;

/** The C library calls that UCX makes its users need. */
final class Posix {
    static {
        Native.register(Posix.class, Platform.C_LIBRARY_NAME);
    }

    private Posix() {}

    /** What a C function prints to the {@code FILE *} that it is given. */
    static String capture(LongConsumer print) {
        try (var result = new Struct()) {
            long stream = open_memstream(result.address(), result.address() + Long.BYTES);
            if (stream == 0) {
                return "";
            }
            print.accept(stream);
            fclose(stream);
            long text = new Pointer(result.address()).getLong(0);
            try {
                return new Pointer(text).getString(0);
            } finally {
                Native.free(text);
            }
        }
    }

    static native int setenv(String name, String value, int overwrite);

    static native int poll(long descriptors, long count, int timeoutMillis);

    private static native long open_memstream(long text, long size);

    private static native int fclose(long stream);
}
