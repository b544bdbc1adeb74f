package dev.baton.transfer.rdma;

import dev.baton.transfer.MemoryKind;
import dev.baton.transfer.TransferException;
import dev.baton.transfer.TransferException.Kind;
import dev.baton.transfer.rdma.binding.DmaBufExporter;
import dev.baton.transfer.rdma.binding.DmaBufExporter.DmaBuf;
import dev.baton.transfer.rdma.binding.Verbs.Region;
import dev.baton.transfer.rdma.binding.VerbsException;
import dev.baton.transfer.spi.Memory;
import dev.baton.transfer.spi.Registration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;

/** One region, pinned on every device in pieces no larger than the smallest {@code max_mr_size}. */
final class RdmaRegistration implements Registration {
    /** Over all devices, so that the keys fit in a handshake. */
    private static final int MAX_PIECES = 8192;

    private final Keys local;
    private final Keys remote;
    private final Deque<Runnable> undo = new ArrayDeque<>();

    RdmaRegistration(Memory memory, List<Nic> nics, DmaBufExporter exporter) {
        long pieceSize =
                nics.stream().mapToLong(nic -> nic.limits.maxMrSize()).min().orElseThrow();
        long pieces = Keys.pieces(memory.size(), pieceSize);
        if (pieces > MAX_PIECES / nics.size()) {
            throw new TransferException(
                    Kind.EXHAUSTED,
                    "A region of %d bytes needs more than %d registrations of at most %d bytes"
                            .formatted(memory.size(), MAX_PIECES, pieceSize),
                    "Use smaller regions.");
        }
        local = new Keys(pieceSize, new int[nics.size()][(int) pieces]);
        remote = new Keys(pieceSize, new int[nics.size()][(int) pieces]);
        try {
            for (Nic nic : nics) {
                for (int piece = 0; piece < pieces; piece++) {
                    long address = memory.address() + piece * pieceSize;
                    long length = Math.min(pieceSize, memory.size() - piece * pieceSize);
                    Region region = memory.kind() == MemoryKind.HOST
                            ? pinHost(nic, address, length)
                            : pinGpu(nic, address, length, exporter);
                    undo.push(() -> nic.verbs.deregister(region.handle()));
                    local.keys()[nic.index][piece] = region.localKey();
                    remote.keys()[nic.index][piece] = region.remoteKey();
                }
            }
        } catch (RuntimeException e) {
            close();
            throw e;
        }
    }

    Keys localKeys() {
        return local;
    }

    @Override
    public byte[] key() {
        return remote.encode();
    }

    @Override
    public synchronized void close() {
        while (!undo.isEmpty()) {
            undo.pop().run();
        }
    }

    private static Region pinHost(Nic nic, long address, long length) {
        try {
            return nic.verbs.register(nic.domain, address, length);
        } catch (VerbsException e) {
            throw Failures.pinning("Cannot register " + length + " bytes with " + nic.name, e);
        }
    }

    /** With a peer-memory kernel module the ordinary verb takes a GPU address; without one, a dma-buf may work. */
    private static Region pinGpu(Nic nic, long address, long length, DmaBufExporter exporter) {
        try {
            return nic.verbs.register(nic.domain, address, length);
        } catch (VerbsException peermem) {
            try (DmaBuf buffer = exporter.export(address, length)) {
                return nic.verbs.registerDmaBuf(nic.domain, buffer.descriptor(), buffer.offset(), address, length);
            } catch (VerbsException dmabuf) {
                throw new TransferException(
                        Kind.UNAVAILABLE,
                        "%s cannot register GPU memory by peermem (%s) or by dmabuf (%s)"
                                .formatted(nic.name, peermem.getMessage(), dmabuf.getMessage()),
                        "Load nvidia-peermem or AMD's peer-memory driver, or use Linux 5.12 or later with GPU and NIC"
                                + " drivers that support dma-buf, or transfer from host memory.",
                        dmabuf);
            }
        }
    }
}
