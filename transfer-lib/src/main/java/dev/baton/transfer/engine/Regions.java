package dev.baton.transfer.engine;

import dev.baton.transfer.MemoryKind;
import dev.baton.transfer.TransferException;
import dev.baton.transfer.TransferException.Kind;
import dev.baton.transfer.Transport;
import dev.baton.transfer.binding.HostMemory;
import dev.baton.transfer.lifetime.UseCount;
import dev.baton.transfer.spi.Allocation;
import dev.baton.transfer.spi.DeviceCopier;
import dev.baton.transfer.spi.Memory;
import java.security.SecureRandom;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Makes an engine's regions and finds them by id. The backends stay open until the last region has gone. */
final class Regions {
    static final long MAX_REGION_BYTES = 1L << 40;

    /** Memory that is not ours to free. It keeps {@code owner} reachable, lest the collector free it. */
    private record Borrowed(long address, @Nullable Object owner) implements Allocation {
        @Override
        public void close() {}
    }

    private final SecureRandom ids = new SecureRandom();
    private final UseCount living = new UseCount();
    private final Map<Long, Region> table;
    private final Backends backends;
    private final Executor setup;

    Regions(Map<Long, Region> table, Backends backends, Executor setup) {
        this.table = table;
        this.backends = backends;
        this.setup = setup;
    }

    /** From the first of these backends that allocates this kind of memory, or else plain host memory. */
    Region allocate(List<Transport> makers, MemoryKind kind, int device, long size) {
        return add(
                kind,
                device,
                size,
                () -> makers.stream()
                        .map(transport -> backends.get(transport).allocate(kind, device, size))
                        .filter(Optional::isPresent)
                        .findFirst()
                        .flatMap(allocation -> allocation)
                        .orElseGet(() -> {
                            if (kind == MemoryKind.GPU) {
                                throw noGpuBackend();
                            }
                            return HostMemory.allocate(size);
                        }));
    }

    Region register(MemoryKind kind, int device, long address, long size, @Nullable Object owner) {
        if (address == 0) {
            throw new IllegalArgumentException("Cannot register the null address");
        }
        return add(kind, device, size, () -> new Borrowed(address, owner));
    }

    @Nullable
    Region find(long id) {
        return table.get(id);
    }

    DeviceCopier copier() {
        return backends.order().stream()
                .flatMap(transport -> backends.get(transport).deviceCopier().stream())
                .findFirst()
                .orElseThrow(this::noGpuBackend);
    }

    /** Runs {@code free} when {@code unused} completes, away from any backend's thread. */
    CompletableFuture<Void> retire(long id, CompletableFuture<?> unused, Runnable free) {
        table.remove(id);
        return unused.thenRunAsync(free, setup).whenComplete((freed, error) -> living.release());
    }

    /** Makes no more regions, and completes when every one has been freed. */
    CompletableFuture<Void> drain() {
        return living.drain();
    }

    private Region add(MemoryKind kind, int device, long size, Supplier<Allocation> source) {
        if (size < 1 || size > MAX_REGION_BYTES) {
            throw new IllegalArgumentException("A region has 1 to " + MAX_REGION_BYTES + " bytes, not " + size);
        }
        if (!living.tryAcquire()) {
            throw new TransferException(Kind.CLOSED, "The engine is closed");
        }
        try {
            Allocation allocation = source.get();
            // Odd, since 0 stands for no region.
            var memory = new Memory(ids.nextLong() | 1, allocation.address(), size, kind, device);
            var region = new Region(this, memory, allocation);
            table.put(memory.id(), region);
            return region;
        } catch (RuntimeException e) {
            living.release();
            throw e;
        }
    }

    private TransferException noGpuBackend() {
        return new TransferException(
                Kind.UNAVAILABLE,
                "None of " + backends.order() + " manages GPU memory",
                "Add xgmi or cuda-ipc to the transports, on a host with a GPU.");
    }
}
