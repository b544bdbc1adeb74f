package dev.baton.decode;

import dev.baton.decode.schedule.ArrivedBlock;
import dev.baton.decode.schedule.DecodeScheduler;
import dev.baton.transfer.channel.BlockListener;
import dev.baton.transfer.channel.ChannelOptions;
import dev.baton.transfer.channel.ReceivedBlock;
import dev.baton.transfer.engine.TransferEngine;
import dev.baton.worker.block.BlockHeader;
import dev.baton.worker.loop.EngineThread;
import dev.baton.worker.loop.WorkerMetrics;
import org.springframework.stereotype.Component;

/** Listens for blocks, and sums them on the transfer thread so that the engine thread only has to import them. */
@Component
final class BlockIntake implements AutoCloseable {
    private final BlockListener listener;

    BlockIntake(
            TransferEngine transfer,
            ChannelOptions options,
            EngineThread<DecodeScheduler> engine,
            WorkerMetrics metrics) {
        listener = BlockListener.open(transfer, options, block -> take(block, engine, metrics));
    }

    private static void take(ReceivedBlock block, EngineThread<DecodeScheduler> engine, WorkerMetrics metrics) {
        BlockHeader header = BlockHeader.parse(block.header());
        if (header == null) {
            metrics.blockRejected("damaged");
            block.close();
            return;
        }
        var arrived = new ArrivedBlock(
                header,
                BlockHeader.isIntact(block.header(), block.buffers()),
                block.address(),
                block.size(),
                block.transport().toString(),
                block::close);
        engine.submit(scheduler -> scheduler.receive(arrived));
    }

    String address() {
        return listener.address();
    }

    @Override
    public void close() {
        listener.close();
    }
}
