package dev.baton.transfer.gpu;

import dev.baton.transfer.TransferException;
import dev.baton.transfer.TransferException.Kind;
import dev.baton.transfer.gpu.binding.GpuRuntime;
import dev.baton.transfer.gpu.binding.GpuRuntime.Extent;
import java.security.SecureRandom;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.LongConsumer;

/**
 * The IPC handles that this process has given out and opened. Regions that share an allocation share its handle, which
 * a device may open only once, and the owning process not at all. Thread-safe.
 */
final class HandleTable {
    private record Opening(long allocation, int device) {}

    private final GpuRuntime runtime;
    private final SecureRandom random = new SecureRandom();
    private final Map<Long, Export> exportsByBase = new HashMap<>();
    private final Map<Long, Export> exportsById = new HashMap<>();
    private final Map<Opening, Import> imports = new HashMap<>();
    private final Quarantine quarantine = new Quarantine();

    HandleTable(GpuRuntime runtime) {
        this.runtime = runtime;
    }

    GpuRuntime runtime() {
        return runtime;
    }

    Quarantine quarantine() {
        return quarantine;
    }

    /** Each call is paired with one {@link Export#release}. */
    synchronized Export export(int device, Extent extent) {
        Export export = exportsByBase.get(extent.base());
        if (export == null) {
            export = new Export(random.nextLong(), extent, runtime.exportHandle(device, extent.base()));
            exportsByBase.put(extent.base(), export);
            exportsById.put(export.id, export);
        }
        export.users++;
        return export;
    }

    /** Each call is paired with one {@link Mapping#close}. */
    synchronized Mapping open(RegionKey key, int device) {
        Export own = exportsById.get(key.allocation());
        if (own != null) {
            return own;
        }
        Import mapping =
                imports.computeIfAbsent(new Opening(key.allocation(), device), opening -> new Import(opening, key));
        mapping.users++;
        return mapping;
    }

    /** A peer's allocation, as one of our devices sees it. */
    interface Mapping {
        /** Gives the allocation's base address, which is valid until the action returns. */
        void use(LongConsumer action);

        void close();
    }

    /** An allocation of ours. To another engine in this process it is its own mapping. */
    final class Export implements Mapping {
        private final long id;
        private final Extent extent;
        private final byte[] handle;
        /** For other processes. */
        private final HandleLock lock;
        /** For the engines of this one, whose copies the owner waits for. */
        private final ReadWriteLock inUse = new ReentrantReadWriteLock();

        private int users;
        private boolean withdrawn;

        private Export(long id, Extent extent, byte[] handle) {
            this.id = id;
            this.extent = extent;
            this.handle = handle;
            lock = HandleLock.create(id);
        }

        RegionKey keyOf(long address, String busId) {
            return new RegionKey(id, extent.size(), address - extent.base(), lock.address(), handle, busId);
        }

        void release() {
            synchronized (HandleTable.this) {
                if (--users > 0) {
                    return;
                }
                exportsByBase.remove(extent.base());
                exportsById.remove(id);
                quarantine.withdraw(extent, lock);
            }
            inUse.writeLock().lock();
            try {
                withdrawn = true;
            } finally {
                inUse.writeLock().unlock();
            }
        }

        @Override
        public void use(LongConsumer action) {
            inUse.readLock().lock();
            try {
                if (withdrawn) {
                    throw new TransferException(Kind.LINK_FAILED, "The peer has withdrawn its GPU region");
                }
                action.accept(extent.base());
            } finally {
                inUse.readLock().unlock();
            }
        }

        @Override
        public void close() {}
    }

    private final class Import implements Mapping {
        private final Opening opening;
        private final HandleLock lock;
        private final long base;
        private int users;

        Import(Opening opening, RegionKey key) {
            this.opening = opening;
            lock = HandleLock.share(key);
            try {
                base = runtime.openHandle(opening.device(), key.handle());
            } catch (RuntimeException failure) {
                lock.close();
                throw failure;
            }
        }

        @Override
        public void use(LongConsumer action) {
            action.accept(base);
        }

        @Override
        public void close() {
            synchronized (HandleTable.this) {
                if (--users == 0) {
                    imports.remove(opening);
                    Cleanup.attempt(() -> runtime.closeHandle(opening.device(), base));
                    lock.close();
                }
            }
        }
    }
}
