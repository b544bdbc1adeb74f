package dev.baton.hub;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.nio.channels.ClosedByInterruptException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Makes a file once, however many threads and processes want it. A file that exists is whole. */
public final class CachedFile {
    /** A file lock belongs to the process, so its threads need a lock of their own. */
    private static final Map<Path, Object> THREAD_LOCKS = new ConcurrentHashMap<>();

    @FunctionalInterface
    public interface Maker {
        /**
         * Completes {@code partial}, which may hold what an interrupted attempt left. After an {@link IOException}, such
         * as a full disk's, that file is removed; after any other failure it stays for the next attempt.
         */
        void make(Path partial) throws IOException;
    }

    @FunctionalInterface
    public interface Check {
        boolean passes(Path file) throws IOException;
    }

    private CachedFile() {}

    public static Path obtain(Path file, Maker maker) throws IOException {
        return obtain(file, any -> true, maker);
    }

    /** Also replaces a file that is no longer {@code usable}, in one step, so that no reader finds it missing. */
    public static Path obtain(Path file, Check usable, Maker maker) throws IOException {
        if (Files.exists(file) && usable.passes(file)) {
            return file;
        }
        Files.createDirectories(file.getParent());
        synchronized (THREAD_LOCKS.computeIfAbsent(file, unused -> new Object())) {
            try (FileChannel lock = FileChannel.open(Path.of(file + ".lock"), CREATE, WRITE)) {
                lock.lock();
                if (!(Files.exists(file) && usable.passes(file))) {
                    make(file, maker);
                }
            }
        }
        return file;
    }

    static Path partial(Path file) {
        return Path.of(file + ".partial");
    }

    private static void make(Path file, Maker maker) throws IOException {
        Path partial = partial(file);
        try {
            maker.make(partial);
            try (FileChannel made = FileChannel.open(partial, WRITE)) {
                made.force(true);
            }
        } catch (ClosedByInterruptException notTheDisksFault) {
            throw notTheDisksFault;
        } catch (IOException e) {
            Files.deleteIfExists(partial);
            throw e;
        }
        Files.move(partial, file, ATOMIC_MOVE);
    }
}
