package dev.baton.transfer.gpu;

import dev.baton.transfer.TransferException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** After a device fault every call fails, and that must not stop the rest of a close. */
final class Cleanup {
    private static final Logger LOG = LoggerFactory.getLogger(Cleanup.class);

    private Cleanup() {}

    static void attempt(Runnable release) {
        try {
            release.run();
        } catch (TransferException failure) {
            LOG.warn("Could not release a GPU resource: {}", failure.reason());
        }
    }
}
