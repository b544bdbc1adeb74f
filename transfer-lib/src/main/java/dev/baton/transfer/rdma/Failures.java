package dev.baton.transfer.rdma;

import dev.baton.transfer.TransferException;
import dev.baton.transfer.TransferException.Kind;
import dev.baton.transfer.rdma.binding.VerbsException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Turns a failed verb into an error with a remedy. */
final class Failures {
    static final String CHECK_FABRIC =
            "Check that the ports are up and reach each other, and that both sides chose GIDs on one network.";

    private Failures() {}

    /** For a verb that pins memory, as registering and making queues do. A limit of 0 gives EPERM. */
    static TransferException pinning(String what, VerbsException cause) {
        if (cause.errno() != VerbsException.ENOMEM && cause.errno() != VerbsException.EPERM) {
            return new TransferException(Kind.UNAVAILABLE, what + ": " + cause.getMessage(), "", cause);
        }
        return new TransferException(
                Kind.EXHAUSTED,
                what + ": " + cause.getMessage() + "; the memlock limit is " + memlockLimit(),
                "Raise it with 'ulimit -l unlimited', LimitMEMLOCK=infinity, or the IPC_LOCK capability in a container.",
                cause);
    }

    static TransferException link(String reason) {
        return new TransferException(Kind.LINK_FAILED, reason, CHECK_FABRIC);
    }

    private static String memlockLimit() {
        try {
            return Files.readAllLines(Path.of("/proc/self/limits")).stream()
                    .filter(line -> line.startsWith("Max locked memory"))
                    .map(line -> line.split(" +")[3])
                    .map(soft -> soft.equals("unlimited") ? soft : soft + " bytes")
                    .findFirst()
                    .orElse("unknown");
        } catch (IOException e) {
            return "unknown";
        }
    }
}
