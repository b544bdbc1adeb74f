package dev.baton.worker.blocks;

import dev.baton.transfer.channel.BlockListener;
import dev.baton.transfer.channel.ChannelOptions;
import dev.baton.transfer.engine.TransferEngine;
import dev.baton.worker.metrics.WorkerMetrics;
import java.util.function.Consumer;

/** Listens for blocks, and checks them off the engine thread, which only has to import them. */
public final class BlockIntake implements AutoCloseable {
    private final BlockListener listener;

    public BlockIntake(
            TransferEngine transfer,
            ChannelOptions options,
            Envelope envelope,
            Consumer<ArrivedBlock> taker,
            WorkerMetrics metrics) {
        listener = BlockListener.open(transfer, options, block -> {
            if (!envelope.open(block, taker)) {
                metrics.blockRejected("damaged");
                block.close();
            }
        });
    }

    public String address() {
        return listener.address();
    }

    @Override
    public void close() {
        listener.close();
    }
}
