package dev.baton.transfer.engine;

import dev.baton.transfer.TransferConfig;
import dev.baton.transfer.wire.Handshake;
import dev.baton.transfer.wire.Identity;
import java.util.concurrent.ExecutorService;

/**
 * What the connections of one engine share.
 *
 * @param setup runs the backends' blocking calls; none of its tasks waits for another
 * @param events the one thread that runs the user's code, on which nothing inside the engine depends
 */
record EngineParts(
        TransferConfig config,
        long incarnation,
        String node,
        Handshake handshake,
        Backends backends,
        Regions regions,
        TransferMeters meters,
        ExecutorService setup,
        ExecutorService events) {

    Identity identity(int port) {
        long timeoutMillis = config.peerTimeout().toMillis();
        return new Identity(incarnation, node, backends.rdmaPort(port), timeoutMillis, backends.advertisements());
    }
}
