package dev.baton.system.rdma;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.baton.engine.context.Batch;
import dev.baton.protocol.BlockLayout;
import dev.baton.protocol.CachedTokens;
import dev.baton.protocol.Fingerprint;
import dev.baton.protocol.TokenChain;
import dev.baton.system.stack.OneContext;
import dev.baton.system.stack.Requests;
import dev.baton.transfer.TransferConfig;
import dev.baton.transfer.Transport;
import dev.baton.transfer.channel.BlockChannel;
import dev.baton.transfer.channel.BlockListener;
import dev.baton.transfer.channel.ChannelOptions;
import dev.baton.transfer.channel.ReceivedBlock;
import dev.baton.transfer.channel.Reservation;
import dev.baton.transfer.engine.TransferEngine;
import dev.baton.worker.binding.MallocMemory;
import dev.baton.worker.blocks.BlockHeader;
import dev.baton.worker.cache.BlockStore;
import dev.baton.worker.cache.CacheFaults;
import dev.baton.worker.kv.KvLedger;
import dev.baton.worker.kv.KvSequence;
import dev.baton.worker.kv.KvStore;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.api.Test;

/**
 * The workers' own KV export, framing and import, from one Soft-RoCE device to the other. The services themselves start
 * too slowly under emulation for every run, and are left to {@code scripts/test-rdma-stack.sh}.
 */
class KvHandOverInGuest {
    static final String MODEL = "synthetic:tiny";

    private static final Duration PATIENCE = Duration.ofMinutes(2);
    private static final int BLOCK_TOKENS = 16;
    private static final int ANSWER_TOKENS = 8;

    /** Four full blocks and a partial one, through two slots, so that each slot is used again. */
    private final int[] prompt = Requests.tokens(1, 4 * BLOCK_TOKENS + 8);

    private final TokenChain chain =
            new TokenChain(new Fingerprint(MODEL, "f16", true, "", BLOCK_TOKENS, "", 1), null, prompt);
    private final BlockingQueue<ReceivedBlock> arrivals = new LinkedBlockingQueue<>();

    @Test
    void blocksThatCrossRdmaGiveTheTokensOfOneContext() throws Exception {
        try (var prefill = new OneContext(MODEL);
                var decode = new OneContext(MODEL);
                TransferEngine sender = engine("rxe0");
                TransferEngine receiver = engine("rxe1")) {
            var options = ChannelOptions.defaults().withSlots(prefill.context().exportBytes(BLOCK_TOKENS), 2);
            KvSequence computed = computed(store(prefill));
            KvSequence received = store(decode).tryOpen(chain, prompt.length);

            try (BlockListener listener = BlockListener.open(receiver, options, arrivals::add);
                    BlockChannel channel = BlockChannel.connect(sender, listener.address(), options)
                            .get(PATIENCE.toSeconds(), SECONDS)) {
                while (received.missing() > 0) {
                    send(computed, received.filled(), channel);
                    receive(received);
                }
            }

            assertThat(decode.generate(prompt, ANSWER_TOKENS)).isEqualTo(prefill.answer(prompt, ANSWER_TOKENS));
        }
    }

    private KvSequence computed(KvStore store) {
        KvSequence sequence = store.tryOpen(chain, prompt.length);
        var batch = new Batch(prompt.length);
        sequence.addTo(batch, sequence.missing(), false);
        store.compute(batch);
        return sequence;
    }

    private void send(KvSequence sequence, int from, BlockChannel channel) {
        int to = sequence.exportableEnd(from);
        try (Reservation slot = await().atMost(PATIENCE)
                .until(() -> channel.tryReserve(sequence.blockRoom(from, to)), Objects::nonNull)) {
            long size = sequence.exportBlock(from, to, slot.address());
            slot.send(
                    new BlockHeader(1, 0, from, to, CachedTokens.NONE, chain.hashUpTo(to))
                            .withChecksum(slot.buffers(), size),
                    size);
        }
    }

    private void receive(KvSequence sequence) throws InterruptedException {
        try (ReceivedBlock block = arrivals.poll(PATIENCE.toSeconds(), SECONDS)) {
            assertThat(block).isNotNull();
            assertThat(block.transport()).isEqualTo(Transport.RDMA);
            assertThat(BlockHeader.isIntact(block.header(), block.buffers())).isTrue();
            assertThat(BlockHeader.parse(block.header()).from()).isEqualTo(sequence.filled());
            assertThat(sequence.receive(BlockHeader.parse(block.header()).to(), block.address(), block.size()))
                    .isTrue();
        }
    }

    private KvStore store(OneContext side) {
        BlockStore noCache = BlockStore.open(
                BlockLayout.byPosition(BLOCK_TOKENS),
                new BlockStore.Sizes(1, 0, null, 0),
                new MallocMemory(),
                new CacheFaults(new SimpleMeterRegistry()));
        return new KvStore(side.context(), new KvLedger(prompt.length, 1), noCache);
    }

    private static TransferEngine engine(String device) {
        return TransferEngine.open(TransferConfig.builder()
                .transport("rdma")
                .environment(Map.of("BATON_TRANSFER_RDMA_DEVICES", device))
                .peerTimeout(PATIENCE)
                .build());
    }
}
