package dev.baton.transfer.shm;

import dev.baton.transfer.TransferException;
import dev.baton.transfer.TransferException.Kind;
import dev.baton.transfer.binding.HostMemory;
import dev.baton.transfer.binding.SharedFile;
import dev.baton.transfer.spi.Allocation;
import dev.baton.transfer.wire.WireReader;
import dev.baton.transfer.wire.WireWriter;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.UUID;
import java.util.function.LongConsumer;
import org.slf4j.LoggerFactory;

/**
 * Memory that another process can map: a region's bytes, then a random stamp.
 *
 * <p>A segment gets a name in the shared folder only when a peer asks for it, and that peer removes the name as soon as
 * it has the mapping. Later peers, and all peers when the folder was too small, go through {@code /proc/PID/fd}. In
 * another container that path may be some other file, so nothing is written before the stamp has matched.
 */
final class Segment implements Allocation {
    private static final int STAMP_BYTES = 16;

    private final UUID stamp = UUID.randomUUID();
    private final Path name;
    private final SharedFile file;
    private final Allocation mapping;
    private final LongConsumer forget;

    /** {@code forget} gets the address just before it is unmapped. */
    Segment(Path folder, long size, LongConsumer forget) {
        this.name = nameIn(folder, stamp);
        this.forget = forget;
        file = createFile(folder, size + STAMP_BYTES);
        try {
            mapping = file.map(size + STAMP_BYTES);
        } catch (TransferException e) {
            file.close();
            throw e;
        }
        stampOf(mapping, size).putLong(stamp.getMostSignificantBits()).putLong(stamp.getLeastSignificantBits());
    }

    /** Maps a peer's segment by its {@link #key}. */
    static Allocation open(Path folder, long size, byte[] key) {
        var in = new WireReader(key);
        var stamp = new UUID(in.getLong(), in.getLong());
        Path name = nameIn(folder, stamp);
        Path descriptor = Path.of("/proc/" + in.getLong() + "/fd/" + in.getInt());
        try {
            return map(name, size, stamp);
        } catch (IOException unnamed) {
            try {
                return map(descriptor, size, stamp);
            } catch (IOException e) {
                throw new TransferException(
                        Kind.NO_ROUTE,
                        "The peer's segment is not visible here, in " + folder + " or as " + descriptor,
                        "Run both as one user on one node, sharing " + folder + " or a PID namespace.",
                        e);
            }
        } finally {
            unlink(name);
        }
    }

    byte[] key() {
        // Fails for all but the first peer, which is why the key holds the descriptor too.
        file.name(name);
        return new WireWriter()
                .putLong(stamp.getMostSignificantBits())
                .putLong(stamp.getLeastSignificantBits())
                .putLong(ProcessHandle.current().pid())
                .putInt(file.descriptor())
                .toBytes();
    }

    @Override
    public long address() {
        return mapping.address();
    }

    @Override
    public void close() {
        forget.accept(address());
        unlink(name);
        mapping.close();
        file.close();
    }

    private static SharedFile createFile(Path folder, long size) {
        try {
            return SharedFile.createIn(folder, size);
        } catch (IOException tooSmall) {
            try {
                // Nothing limits an unmounted file, so a hopeless size would end in the OOM killer and not in an error.
                if (size > memoryBytes()) {
                    throw new IOException("more than this machine's memory");
                }
                return SharedFile.createUnmounted(size);
            } catch (IOException e) {
                throw new TransferException(
                        Kind.EXHAUSTED,
                        "Cannot reserve " + size + " bytes of shared memory, in " + folder + " ("
                                + tooSmall.getMessage() + ") or outside it (" + e.getMessage() + ")",
                        "Enlarge " + folder + " (docker run --shm-size), or use smaller regions.",
                        e);
            }
        }
    }

    private static long memoryBytes() {
        return ManagementFactory.getOperatingSystemMXBean() instanceof com.sun.management.OperatingSystemMXBean system
                ? system.getTotalMemorySize()
                : Long.MAX_VALUE;
    }

    private static Allocation map(Path path, long size, UUID stamp) throws IOException {
        BasicFileAttributes attributes = Files.readAttributes(path, BasicFileAttributes.class);
        if (size < 1 || !attributes.isRegularFile() || attributes.size() != size + STAMP_BYTES) {
            throw new IOException(path + " is another file");
        }
        try (SharedFile file = SharedFile.open(path)) {
            Allocation mapping = file.map(size + STAMP_BYTES);
            ByteBuffer found = stampOf(mapping, size);
            if (!stamp.equals(new UUID(found.getLong(), found.getLong()))) {
                mapping.close();
                throw new IOException(path + " is another segment");
            }
            return mapping;
        }
    }

    private static ByteBuffer stampOf(Allocation mapping, long size) {
        return HostMemory.view(mapping.address() + size, STAMP_BYTES);
    }

    private static Path nameIn(Path folder, UUID stamp) {
        return folder.resolve("baton-" + stamp);
    }

    private static void unlink(Path name) {
        try {
            Files.deleteIfExists(name);
        } catch (IOException e) {
            LoggerFactory.getLogger(Segment.class).debug("Cannot remove {}", name, e);
        }
    }
}
