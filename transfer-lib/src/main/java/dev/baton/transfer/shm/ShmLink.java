package dev.baton.transfer.shm;

import dev.baton.transfer.TransferException;
import dev.baton.transfer.TransferException.Kind;
import dev.baton.transfer.binding.HostMemory;
import dev.baton.transfer.lifetime.Threads;
import dev.baton.transfer.spi.Allocation;
import dev.baton.transfer.spi.Attachment;
import dev.baton.transfer.spi.Link;
import dev.baton.transfer.spi.Memory;
import dev.baton.transfer.spi.Operation;
import dev.baton.transfer.spi.Operation.Direction;
import dev.baton.transfer.spi.Operation.Range;
import java.lang.invoke.VarHandle;
import java.nio.file.Path;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;

/** Copies on a thread of its own, so that posting never waits. */
final class ShmLink implements Link {
    /** Past the size of the L2 cache, glibc on AMD leaves the CPU's string copy for a loop that is slower. */
    private static final long STEP_BYTES = 64 * 1024;

    private record Copy(Operation operation, CompletableFuture<Void> done) {}

    private record Mapped(Allocation mapping) implements Attachment {
        @Override
        public void close() {
            mapping.close();
        }
    }

    private final Path folder;
    private final BlockingQueue<Copy> waiting = new LinkedBlockingQueue<>();
    private final Thread copier = Threads.create("shm-copy", this::copyLoop);
    private boolean closed;

    ShmLink(Path folder) {
        this.folder = folder;
    }

    @Override
    public byte[] offer() {
        return new byte[0];
    }

    /** The engine's probe write follows, and really opens one of the peer's segments. */
    @Override
    public void establish(byte[] answer) {
        copier.start();
    }

    @Override
    public Attachment attach(Memory remote, byte[] key) {
        return new Mapped(Segment.open(folder, remote.size(), key));
    }

    @Override
    public synchronized CompletableFuture<Void> post(Operation operation) {
        if (closed) {
            return CompletableFuture.failedFuture(closedError());
        }
        var copy = new Copy(operation, new CompletableFuture<>());
        waiting.add(copy);
        return copy.done();
    }

    @Override
    public void close() {
        synchronized (this) {
            closed = true;
        }
        copier.interrupt();
        Threads.join(copier);
        for (Copy copy = waiting.poll(); copy != null; copy = waiting.poll()) {
            copy.done().completeExceptionally(closedError());
        }
    }

    private void copyLoop() {
        try {
            while (true) {
                Copy copy = waiting.take();
                copy(copy.operation());
                VarHandle.fullFence();
                copy.done().complete(null);
            }
        } catch (InterruptedException e) {
            // Only close interrupts, and it fails what is left.
        }
    }

    private static void copy(Operation operation) {
        long local = operation.local().address();
        long remote = ((Mapped) operation.attachment()).mapping().address();
        for (Range range : operation.mergedRanges()) {
            if (operation.direction() == Direction.WRITE) {
                copyInSteps(local + range.localOffset(), remote + range.remoteOffset(), range.length());
            } else {
                copyInSteps(remote + range.remoteOffset(), local + range.localOffset(), range.length());
            }
        }
    }

    private static void copyInSteps(long from, long to, long length) {
        for (long at = 0; at < length; at += STEP_BYTES) {
            HostMemory.copy(from + at, to + at, Math.min(STEP_BYTES, length - at));
        }
    }

    private static TransferException closedError() {
        return new TransferException(Kind.CLOSED, "The shared-memory link is closed");
    }
}
