package dev.baton.transfer.binding;

import static dev.baton.transfer.binding.HostMemory.HUGE_PAGE_BYTES;

import com.sun.jna.Native;
import com.sun.jna.Platform;
import dev.baton.transfer.spi.Allocation;
import java.io.IOException;
import java.nio.file.Path;

/** An open file in memory, on Linux. A new one has no name, so a killed process leaves nothing behind. */
public final class SharedFile implements AutoCloseable {
    private static final int O_RDWR = 2;
    private static final int O_CLOEXEC = 0x80000;
    private static final int O_NOCTTY = 0x100;
    /** Includes O_DIRECTORY, whose value differs between the two. */
    private static final int O_TMPFILE = 0x400000 | (Platform.isARM() ? 0x4000 : 0x10000);

    private static final int OWNER_ONLY = 0x180;
    private static final int MFD_CLOEXEC = 1;
    private static final int MAP_POPULATE = 0x8000;
    private static final int MADV_COLLAPSE = 25;
    private static final int AT_FDCWD = -100;
    private static final int AT_SYMLINK_FOLLOW = 0x400;
    private static final int LOCK_SH = 1;
    private static final int LOCK_EX = 2;
    private static final int LOCK_NB = 4;
    private static final int EINTR = 4;
    /** A signal undoes a whole reservation, so a large one is made in steps. */
    private static final long RESERVE_STEP_BYTES = 64L << 20;

    private final int descriptor;

    private SharedFile(int descriptor) throws IOException {
        if (descriptor < 0) {
            throw new IOException(Libc.strerror(Native.getLastError()));
        }
        this.descriptor = descriptor;
    }

    public static boolean supported() {
        return Platform.isLinux() && Platform.is64Bit() && (Platform.isIntel() || Platform.isARM());
    }

    /** In a tmpfs, where it can be given a name later. */
    public static SharedFile createIn(Path folder, long size) throws IOException {
        return new SharedFile(Linux.open(folder.toString(), O_TMPFILE | O_RDWR | O_CLOEXEC, OWNER_ONLY)).reserve(size);
    }

    /** In no file system, and so under no file system's size limit. */
    public static SharedFile createUnmounted(long size) throws IOException {
        return createEmpty("baton").reserve(size);
    }

    /** In no file system. The label shows in the target of its link under {@code /proc}. */
    public static SharedFile createEmpty(String label) throws IOException {
        var file = new SharedFile(Linux.memfd_create(label, MFD_CLOEXEC));
        Linux.fchmod(file.descriptor, OWNER_ONLY);
        return file;
    }

    public static SharedFile open(Path path) throws IOException {
        return new SharedFile(Linux.open(path.toString(), O_RDWR | O_CLOEXEC | O_NOCTTY, 0));
    }

    public int descriptor() {
        return descriptor;
    }

    /** False if the file cannot have a name: it is in no file system, or has had one before. */
    public boolean name(Path path) {
        return Linux.linkat(AT_FDCWD, "/proc/self/fd/" + descriptor, AT_FDCWD, path.toString(), AT_SYMLINK_FOLLOW) == 0;
    }

    /** Outlives this descriptor. The page tables are filled now, to keep page faults out of the first copy. */
    public Allocation map(long size) {
        return HostMemory.map(hugePageBoundary(size), size, Libc.MAP_SHARED | MAP_POPULATE, descriptor);
    }

    /** A lock lasts until this is closed or the process ends. */
    public boolean tryLockShared() {
        return Linux.flock(descriptor, LOCK_SH | LOCK_NB) == 0;
    }

    public boolean tryLockExclusive() {
        return Linux.flock(descriptor, LOCK_EX | LOCK_NB) == 0;
    }

    @Override
    public void close() {
        Libc.close(descriptor);
    }

    /** Claims every page now: touching one that a full tmpfs cannot supply would be a SIGBUS. */
    private SharedFile reserve(long size) throws IOException {
        for (long at = 0; at < size; ) {
            long step = Math.min(RESERVE_STEP_BYTES, size - at);
            claimHugePages(at, step - step % HUGE_PAGE_BYTES);
            int error = Linux.posix_fallocate(descriptor, at, step);
            if (error == 0) {
                at += step;
            } else if (error != EINTR) {
                close();
                throw new IOException(Libc.strerror(error));
            }
        }
        return this;
    }

    /**
     * Most systems give a tmpfs huge pages only by MADV_COLLAPSE, which wants one small page in each and copies those
     * that it finds. Whatever is refused here, as all is before Linux 6.1, gets small pages afterwards.
     */
    private void claimHugePages(long offset, long length) {
        if (length == 0) {
            return;
        }
        for (long end = HUGE_PAGE_BYTES; end <= length; end += HUGE_PAGE_BYTES) {
            // The last byte, since a huge page may not reach past the file's end.
            Linux.posix_fallocate(descriptor, offset + end - 1, 1);
        }
        long address =
                Libc.mmap(hugePageBoundary(length), length, Libc.PROT_READ_WRITE, Libc.MAP_SHARED, descriptor, offset);
        if (address != -1) {
            Libc.madvise(address, length, MADV_COLLAPSE);
            Libc.munmap(address, length);
        }
    }

    /** A free address at which huge pages can be mapped, or 0 for any. If another thread takes it, only speed is lost. */
    private static long hugePageBoundary(long size) {
        if (size < HUGE_PAGE_BYTES) {
            return 0;
        }
        long room = size + HUGE_PAGE_BYTES;
        long free = Libc.mmap(0, room, Libc.PROT_NONE, Libc.MAP_PRIVATE | Libc.MAP_ANONYMOUS, -1, 0);
        if (free == -1) {
            return 0;
        }
        Libc.munmap(free, room);
        return (free + HUGE_PAGE_BYTES - 1) & -HUGE_PAGE_BYTES;
    }

    /** Apart from {@link Libc}, since other systems lack some of these. */
    private static final class Linux {
        static {
            Native.register(Linux.class, Platform.C_LIBRARY_NAME);
        }

        static native int open(String path, int flags, int mode);

        static native int memfd_create(String name, int flags);

        static native int fchmod(int descriptor, int mode);

        static native int flock(int descriptor, int operation);

        static native int posix_fallocate(int descriptor, long offset, long length);

        static native int linkat(int fromFolder, String from, int toFolder, String to, int flags);
    }
}
