package dev.baton.transfer.channel;

import dev.baton.transfer.binding.HostMemory;
import dev.baton.transfer.engine.Region;
import dev.baton.transfer.engine.TransferEngine;
import dev.baton.transfer.lifetime.UseCount;
import dev.baton.transfer.spi.Allocation;

/** A sender's private host memory, which outlives its channel for as long as a reservation or a write uses it. */
final class Staging {
    final Region region;
    final UseCount uses = new UseCount();
    private final Allocation memory;

    Staging(TransferEngine engine, long size) {
        memory = HostMemory.allocate(size);
        try {
            region = engine.register(memory.address(), size);
        } catch (RuntimeException e) {
            memory.close();
            throw e;
        }
    }

    void retire() {
        uses.drain().thenCompose(unused -> region.closeAsync()).thenRun(memory::close);
    }
}
