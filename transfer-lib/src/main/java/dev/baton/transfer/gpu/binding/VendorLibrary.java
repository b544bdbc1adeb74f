package dev.baton.transfer.gpu.binding;

import com.sun.jna.Library;
import com.sun.jna.Native;
import com.sun.jna.NativeLibrary;
import com.sun.jna.Platform;
import dev.baton.transfer.TransferException;
import dev.baton.transfer.TransferException.Kind;
import dev.baton.transfer.binding.LoaderErrors;
import java.lang.reflect.Method;
import java.util.List;
import java.util.Map;

/** Loading and error reporting, which HIP and CUDA do alike. */
final class VendorLibrary {
    static final int OUT_OF_MEMORY = 2;
    static final int PEER_ACCESS_ALREADY_ENABLED = 704;
    static final int STREAM_NON_BLOCKING = 1;
    static final int LAZY_PEER_ACCESS = 1;
    static final int TEXT_BYTES = 256;

    /** RTLD_LAZY without RTLD_GLOBAL: llama.cpp may bring its own copy of the same runtime. */
    private static final Map<String, Integer> LOCAL_SYMBOLS = Map.of(Library.OPTION_OPEN_FLAGS, 1);

    private VendorLibrary() {}

    /** The first of the files that loads and has every function of the interface. */
    static <T extends Library> T load(Class<T> api, List<String> files) {
        if (!Platform.isLinux() || !Platform.is64Bit()) {
            throw new TransferException(Kind.UNAVAILABLE, "GPU peer copy needs 64-bit Linux");
        }
        String problem = files.get(0) + " is not installed";
        for (String file : files) {
            NativeLibrary library;
            try {
                library = NativeLibrary.getInstance(file, LOCAL_SYMBOLS);
            } catch (UnsatisfiedLinkError failure) {
                String cause = LoaderErrors.causeOf(failure);
                if (!cause.startsWith(file + ": cannot open")) {
                    problem = file + " cannot be loaded: " + cause;
                }
                continue;
            }
            try {
                for (Method function : api.getDeclaredMethods()) {
                    library.getFunction(function.getName());
                }
                return Native.load(file, api, LOCAL_SYMBOLS);
            } catch (UnsatisfiedLinkError incomplete) {
                problem = file + " is too old: " + incomplete.getMessage();
            }
        }
        throw new TransferException(Kind.UNAVAILABLE, problem);
    }

    static TransferException failure(String call, int status, String statusName) {
        String reason = call + " returned " + statusName + " (" + status + ")";
        return status == OUT_OF_MEMORY
                ? new TransferException(
                        Kind.EXHAUSTED, reason, "Use smaller regions or fewer slots, or free GPU memory.")
                : new TransferException(Kind.UNAVAILABLE, reason);
    }
}
