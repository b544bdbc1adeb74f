package dev.baton.transfer.ucx.binding;

import com.sun.jna.NativeLibrary;
import com.sun.jna.Platform;
import dev.baton.transfer.TransferException;
import dev.baton.transfer.TransferException.Kind;
import dev.baton.transfer.binding.LoaderErrors;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Loads libucp once, in such a way that the JVM survives it. */
final class UcxLibrary {
    static final int API_MAJOR = 1;
    static final int API_MINOR = 13;

    private static final String FILE = "libucp.so.0";
    private static final String REMEDY =
            "Install UCX 1.13 or later (Debian: libucx0), add its lib folder to LD_LIBRARY_PATH, or use another transport.";

    /** UCX installs its handlers as it loads, and would take the JVM's routine SIGSEGVs for crashes. */
    private static final Map<String, String> FORCED = Map.of("UCX_ERROR_SIGNALS", "", "UCX_DEBUG_SIGNO", "0");

    private static final Map<String, String> DEFAULTS = Map.of(
            // Otherwise an endpoint that reports peer failure silently gives up shared memory.
            "UCX_MM_ERROR_HANDLING", "y",
            // Otherwise creating an endpoint to a dead host blocks for minutes.
            "UCX_TCP_CONN_NB", "y",
            // The receiver fetches, so that nobody writes into a process that has closed the link.
            "UCX_RNDV_SCHEME", "get_zcopy",
            // UCX 1.13 aborts the process when the peer leaves in the middle of a zero-copy send over TCP. 1.22
            // survives that, and sends rendezvous data without a copy whatever these two say.
            "UCX_TCP_PUT_ENABLE", "n",
            "UCX_ZCOPY_THRESH", "inf",
            // Admits single-copy transfers within a node. What they cannot do, revoke a read, our own answers cover.
            "UCX_CMA_MEMORY_INVALIDATE", "y",
            // At the usual 8 KiB a large message costs a system call for each 8 KiB.
            "UCX_TCP_TX_SEG_SIZE", "256K",
            "UCX_TCP_RX_SEG_SIZE", "256K",
            // Otherwise UCX warns of those above whenever UCX_TLS leaves their transport out.
            "UCX_WARN_UNUSED_ENV_VARS", "n");

    private static @Nullable String version;

    private UcxLibrary() {}

    /** Returns the version, such as 1.13.1. */
    static synchronized String load() {
        if (version != null) {
            return version;
        }
        if (!Platform.isLinux() || !Platform.is64Bit()) {
            throw new TransferException(Kind.UNAVAILABLE, "UCX needs 64-bit Linux", "Use another transport.");
        }
        FORCED.forEach((name, value) -> Posix.setenv(name, value, 1));
        DEFAULTS.forEach((name, value) -> Posix.setenv(name, value, 0));
        try {
            Ucp.bindTo(NativeLibrary.getInstance(FILE));
        } catch (UnsatisfiedLinkError failure) {
            throw new TransferException(
                    Kind.UNAVAILABLE, "UCX cannot be loaded: " + LoaderErrors.causeOf(failure), REMEDY, failure);
        }
        int[] major = {0};
        int[] minor = {0};
        int[] release = {0};
        Ucp.ucp_get_version(major, minor, release);
        String found = major[0] + "." + minor[0] + "." + release[0];
        if (major[0] != API_MAJOR || minor[0] < API_MINOR) {
            throw new TransferException(Kind.UNAVAILABLE, "UCX " + found + " is not supported", REMEDY);
        }
        version = found;
        return found;
    }

    static void check(String call, byte status) {
        if (status != UcpLayout.OK) {
            throw failure(call, status);
        }
    }

    static TransferException failure(String call, byte status) {
        return new TransferException(Kind.LINK_FAILED, "UCX failed to " + call + ": " + Ucp.ucs_status_string(status));
    }
}
