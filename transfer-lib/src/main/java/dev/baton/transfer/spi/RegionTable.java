package dev.baton.transfer.spi;

import org.jspecify.annotations.Nullable;

/** This engine's regions, for a backend whose target side places the bytes itself. Thread-safe, and never waits. */
@FunctionalInterface
public interface RegionTable {
    /** Null when no such region is registered. The caller checks its ranges with {@link Memory#contains}. */
    @Nullable
    Lease lease(long regionId);

    /** Keeps a region's memory valid until closed, which is done once and may be done on any thread. */
    interface Lease extends AutoCloseable {
        Memory memory();

        @Override
        void close();
    }
}
