package dev.baton.transfer.engine;

import dev.baton.transfer.MemoryKind;
import dev.baton.transfer.TransferException;
import dev.baton.transfer.TransferException.Kind;
import dev.baton.transfer.Transport;
import dev.baton.transfer.binding.HostMemory;
import dev.baton.transfer.lifetime.UseCount;
import dev.baton.transfer.spi.Allocation;
import dev.baton.transfer.spi.Backend;
import dev.baton.transfer.spi.Memory;
import dev.baton.transfer.spi.RegionTable;
import dev.baton.transfer.spi.Registration;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** Memory that transfers may use. It stays valid until it is closed, even after its engine is. Thread-safe. */
public final class Region implements AutoCloseable {
    private final Regions regions;
    private final Memory memory;
    private final Allocation allocation;
    private final UseCount uses = new UseCount();
    private final Map<Transport, CompletableFuture<Registration>> registrations = new ConcurrentHashMap<>();
    private final Set<IncomingPeer> keyHolders = new HashSet<>();
    private final CompletableFuture<Void> freed = new CompletableFuture<>();
    private boolean closing;

    Region(Regions regions, Memory memory, Allocation allocation) {
        this.regions = regions;
        this.memory = memory;
        this.allocation = allocation;
    }

    /** The native address: a device pointer for GPU memory. */
    public long address() {
        return memory.address();
    }

    public long size() {
        return memory.size();
    }

    public MemoryKind kind() {
        return memory.kind();
    }

    public RegionDescriptor descriptor() {
        return new RegionDescriptor(memory.id(), memory.size(), memory.kind());
    }

    /** A view of host memory. Using it after the region is closed can crash the process. */
    public ByteBuffer buffer(long offset, int length) {
        if (memory.kind() != MemoryKind.HOST) {
            throw new IllegalStateException("GPU memory has no buffer; use copyFromHost and copyToHost");
        }
        try (RegionTable.Lease lease = leaseRange(offset, length)) {
            return HostMemory.view(lease.memory().address() + offset, length);
        }
    }

    /** Copies into this region, whichever its kind, and returns when that is done. */
    public void copyFromHost(long hostAddress, long offset, long length) {
        try (RegionTable.Lease lease = leaseRange(offset, length)) {
            if (kind() == MemoryKind.HOST) {
                HostMemory.copy(hostAddress, address() + offset, length);
            } else if (length > 0) {
                regions.copier().toDevice(hostAddress, lease.memory(), offset, length);
            }
        }
    }

    /** Copies out of this region, whichever its kind, and returns when that is done. */
    public void copyToHost(long offset, long hostAddress, long length) {
        try (RegionTable.Lease lease = leaseRange(offset, length)) {
            if (kind() == MemoryKind.HOST) {
                HostMemory.copy(address() + offset, hostAddress, length);
            } else if (length > 0) {
                regions.copier().toHost(lease.memory(), offset, hostAddress, length);
            }
        }
    }

    /**
     * Refuses new transfers. The future completes when those in flight have ended, every peer has let go or been
     * lost, and allocated memory has been freed. Only then may registered memory be freed or used for something else.
     *
     * <p>GPU memory cannot be taken away from a silent peer. If one still has it open, allocated memory is freed later,
     * and for registered memory the future fails with {@code PEER_LOST}.
     */
    public CompletableFuture<Void> closeAsync() {
        List<IncomingPeer> holders;
        synchronized (this) {
            if (closing) {
                return freed.copy();
            }
            closing = true;
            holders = List.copyOf(keyHolders);
        }
        var waits = new ArrayList<CompletableFuture<?>>(List.of(uses.drain()));
        holders.forEach(holder -> waits.add(holder.revoke(this)));
        regions.retire(memory.id(), CompletableFuture.allOf(waits.toArray(CompletableFuture[]::new)), this::free)
                .whenComplete((done, error) -> {
                    if (error == null) {
                        freed.complete(null);
                    } else {
                        freed.completeExceptionally(error);
                    }
                });
        return freed.copy();
    }

    /** Waits for {@link #closeAsync}. */
    @Override
    public void close() {
        try {
            closeAsync().join();
        } catch (CompletionException e) {
            throw TransferException.from(e, Kind.CLOSED);
        }
    }

    boolean belongsTo(Regions owner) {
        return regions == owner;
    }

    Memory memory() {
        return memory;
    }

    /** Null once the region is closing. */
    RegionTable.@Nullable Lease tryLease() {
        return uses.tryAcquire() ? new Held(memory, uses) : null;
    }

    RegionTable.Lease lease() {
        RegionTable.Lease lease = tryLease();
        if (lease == null) {
            throw new TransferException(Kind.CLOSED, "The local region is closed");
        }
        return lease;
    }

    /** Registers with a backend on first use. The caller holds a lease until the future completes. */
    CompletableFuture<Registration> registration(Transport transport, Backend backend, Executor executor) {
        CompletableFuture<Registration> known = registrations.get(transport);
        return known != null ? known : CompletableFuture.supplyAsync(() -> registerNow(transport, backend), executor);
    }

    Registration registerNow(Transport transport, Backend backend) {
        return registrations
                .computeIfAbsent(
                        transport,
                        first -> CompletableFuture.supplyAsync(() -> backend.register(memory), Runnable::run))
                .join();
    }

    /** Notes a peer that must let go before the memory is freed. False once the region is closing. */
    synchronized boolean addKeyHolder(IncomingPeer peer) {
        if (!closing) {
            keyHolders.add(peer);
        }
        return !closing;
    }

    synchronized void removeKeyHolder(IncomingPeer peer) {
        keyHolders.remove(peer);
    }

    private RegionTable.Lease leaseRange(long offset, long length) {
        checkRange("local", memory, offset, length);
        return lease();
    }

    static void checkRange(String side, Memory memory, long offset, long length) {
        if (!memory.contains(offset, length)) {
            throw new TransferException(
                    Kind.OUT_OF_BOUNDS,
                    length + " bytes at offset " + offset + " lie outside the " + side + " region of " + memory.size()
                            + " bytes");
        }
    }

    private void free() {
        TransferException stillOpen = null;
        for (CompletableFuture<Registration> registration : registrations.values()) {
            try {
                if (!registration.isCompletedExceptionally()) {
                    registration.join().close();
                }
            } catch (TransferException e) {
                stillOpen = e;
            }
        }
        if (stillOpen != null) {
            throw stillOpen;
        }
        allocation.close();
    }

    private record Held(Memory memory, UseCount uses) implements RegionTable.Lease {
        @Override
        public void close() {
            uses.release();
        }
    }
}
