package dev.baton.transfer.gpu;

import dev.baton.transfer.TransferException;
import dev.baton.transfer.TransferException.Kind;
import dev.baton.transfer.binding.SharedFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * Tells an allocation's owner whether another process has its handle open, which no GPU runtime does.
 *
 * <p>It is an empty file of the owner's, named after the allocation. A peer holds a shared lock on it for as long as it
 * has the handle open, and the owner frees nothing without the exclusive lock. The kernel keeps a frozen process's
 * lock and drops a dead one's, so this needs no word from the peer.
 */
final class HandleLock implements AutoCloseable {
    /** Where peers find the file: {@code /proc/PROCESS/fd/DESCRIPTOR}. */
    record Address(int process, int descriptor) {}

    private final SharedFile file;

    private HandleLock(SharedFile file) {
        this.file = file;
    }

    /** The owner's end. */
    static HandleLock create(long allocation) {
        try {
            return new HandleLock(SharedFile.createEmpty(nameOf(allocation)));
        } catch (IOException e) {
            throw new TransferException(Kind.EXHAUSTED, "Cannot make a GPU handle's lock: " + e.getMessage(), "", e);
        }
    }

    /** A peer's end, which keeps the allocation from being freed until it is closed. */
    static HandleLock share(RegionKey key) {
        Path path =
                Path.of("/proc/" + key.lock().process() + "/fd/" + key.lock().descriptor());
        try {
            if (!isLockOf(path, key.allocation())) {
                throw new IOException("it is gone, another user's, or in another PID namespace");
            }
            SharedFile file = SharedFile.open(path);
            // Asked again, since the owner's lock ends when it closes the file, and the memory is freed by then.
            if (!file.tryLockShared() || !isLockOf(path, key.allocation())) {
                file.close();
                throw new IOException("the peer has withdrawn the region");
            }
            return new HandleLock(file);
        } catch (IOException e) {
            throw new TransferException(
                    Kind.LINK_FAILED,
                    "Cannot lock the peer's GPU handle through " + path + ": " + e.getMessage(),
                    "Run both as one user, in one PID namespace.",
                    e);
        }
    }

    Address address() {
        return new Address((int) ProcessHandle.current().pid(), file.descriptor());
    }

    /** Closes the owner's end if no peer has the handle open. None can open it afterwards. */
    boolean tryWithdraw() {
        boolean unused = file.tryLockExclusive();
        if (unused) {
            close();
        }
        return unused;
    }

    @Override
    public void close() {
        file.close();
    }

    private static boolean isLockOf(Path path, long allocation) {
        try {
            return Files.readSymbolicLink(path).toString().startsWith("/memfd:" + nameOf(allocation));
        } catch (IOException invisible) {
            return false;
        }
    }

    private static String nameOf(long allocation) {
        return "baton-gpu-%016x".formatted(allocation);
    }
}
