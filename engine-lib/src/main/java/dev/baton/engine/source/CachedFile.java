package dev.baton.engine.source;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Makes a file once, however many threads and processes want it. A file that exists is whole. */
final class CachedFile {
    /** A file lock belongs to the process, so its threads need a lock of their own. */
    private static final Map<Path, Object> THREAD_LOCKS = new ConcurrentHashMap<>();

    @FunctionalInterface
    interface Maker {
        /** Completes {@code partial}, which may hold what an interrupted attempt left. */
        void make(Path partial) throws IOException;
    }

    private CachedFile() {}

    static Path obtain(Path file, Maker maker) throws IOException {
        if (Files.exists(file)) {
            return file;
        }
        Files.createDirectories(file.getParent());
        synchronized (THREAD_LOCKS.computeIfAbsent(file, unused -> new Object())) {
            try (FileChannel lock = FileChannel.open(Path.of(file + ".lock"), CREATE, WRITE)) {
                lock.lock();
                if (!Files.exists(file)) {
                    Path partial = Path.of(file + ".partial");
                    maker.make(partial);
                    try (FileChannel made = FileChannel.open(partial, WRITE)) {
                        made.force(true);
                    }
                    Files.move(partial, file, ATOMIC_MOVE);
                }
            }
        }
        return file;
    }
}
