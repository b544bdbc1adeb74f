package dev.baton.transfer.engine;

import dev.baton.transfer.TransferException;
import dev.baton.transfer.TransferException.Kind;
import dev.baton.transfer.lifetime.UseCount;
import dev.baton.transfer.spi.Attachment;
import dev.baton.transfer.spi.Memory;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** One of a peer's regions on one link, from the request for its key until it is let go. */
final class RemoteRegion {
    /** The size here is the owner's word, not the descriptor's. */
    record Attached(Memory memory, Attachment attachment) {}

    final CompletableFuture<Attached> attached = new CompletableFuture<>();
    final UseCount uses = new UseCount();
    private @Nullable CompletableFuture<?> dropped;

    static TransferException notRegistered() {
        return new TransferException(
                Kind.OUT_OF_BOUNDS,
                "The region is not registered: it was closed, or its engine has restarted",
                "Get a fresh descriptor.");
    }

    /** Closes the attachment after its last operation. Never fails. */
    synchronized CompletableFuture<?> drop(Executor setup) {
        if (dropped == null) {
            dropped = uses.drain()
                    .thenCompose(unused -> attached)
                    .thenAcceptAsync(open -> open.attachment().close(), setup)
                    .exceptionally(neverAttached -> null);
        }
        return dropped;
    }
}
