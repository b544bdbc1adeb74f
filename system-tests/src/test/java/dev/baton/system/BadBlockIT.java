package dev.baton.system;

import static dev.baton.system.stack.Requests.tokens;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.baton.protocol.CachedTokens;
import dev.baton.protocol.DecodeEvent;
import dev.baton.protocol.GenerateRequest;
import dev.baton.protocol.Owner;
import dev.baton.protocol.PromptSource;
import dev.baton.protocol.Sampling;
import dev.baton.protocol.SwitchSource;
import dev.baton.protocol.Ticket;
import dev.baton.protocol.TokenChain;
import dev.baton.protocol.WorkerApi;
import dev.baton.protocol.WorkerError;
import dev.baton.protocol.WorkerStatus;
import dev.baton.system.stack.Client;
import dev.baton.system.stack.Lines;
import dev.baton.system.stack.OneContext;
import dev.baton.system.stack.Service;
import dev.baton.system.stack.Stack;
import dev.baton.transfer.TransferConfig;
import dev.baton.transfer.channel.BlockChannel;
import dev.baton.transfer.channel.ChannelOptions;
import dev.baton.transfer.channel.Reservation;
import dev.baton.transfer.engine.TransferEngine;
import dev.baton.worker.blocks.BlockHeader;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** This test is the frontend and a faulty prefill worker to a real decode worker. */
@Timeout(180)
class BadBlockIT {
    private static final int LENGTH = 193;
    private static final Sampling GREEDY = new Sampling(0, 0, 1, 0, 0, 0, 0, 1, Map.of(), 0, true, null, null);

    private static Service decode;
    private static Client client;
    private static OneContext reference;
    private static TransferEngine transfer;

    enum Fault {
        MISSING("out_of_order"),
        DAMAGED("damaged"),
        FOREIGN("foreign"),
        CUT_SHORT("unreadable");

        final String reason;

        Fault(String reason) {
            this.reason = reason;
        }
    }

    @BeforeAll
    static void start() {
        decode = Stack.builder().startWorker("decode", "--baton.worker.lease-timeout=10s");
        reference = new OneContext("synthetic:tiny");
        transfer = TransferEngine.open(
                TransferConfig.builder().transport("tcp").token(Stack.TOKEN).build());
        client = new Client(decode.url(), "Authorization", "Bearer " + Stack.TOKEN, WorkerApi.FRONTEND_HEADER, "test");
        decode.awaitHealthy();
    }

    @AfterAll
    static void stop() {
        if (decode != null) {
            decode.close();
            transfer.close();
            reference.close();
        }
    }

    @ParameterizedTest
    @EnumSource
    void nothingIsGeneratedUntilTheBadBlockHasBeenSentAgain(Fault fault) {
        int[] prompt = tokens(fault.name().hashCode(), LENGTH);
        try (var call = new Call(prompt)) {
            call.send(prompt, 0, null);
            if (fault != Fault.MISSING) {
                call.send(fault == Fault.FOREIGN ? tokens(0, LENGTH) : prompt, 64, fault);
            }
            call.send(prompt, 128, null);
            assertThat(call.next()).isEqualTo(new DecodeEvent.BlockRejected(64, fault.reason));

            client.post(WorkerApi.SWITCH_SOURCE, new SwitchSource(call.ticket.id(), PromptSource.REMOTE));
            Ticket second = ((DecodeEvent.AwaitingBlocks) call.next()).ticket();
            call.send(tokens(0, LENGTH), 64, null); // The first sender wakes up late.
            call.ticket = second;
            call.send(prompt, 64, null);
            call.send(prompt, 128, null);
            assertThat(call.output()).isEqualTo(reference.answer(prompt, 8).tokens());
        }
    }

    @Test
    void aRepeatedBlockIsDropped() {
        int[] prompt = tokens(1, LENGTH);
        try (var call = new Call(prompt)) {
            List.of(0, 64, 64, 0, 128).forEach(from -> call.send(prompt, from, null));

            assertThat(call.output()).isEqualTo(reference.answer(prompt, 8).tokens());
        }
    }

    @Test
    void aFrontendThatStopsRenewingLosesItsLease() {
        try (var call = new Call(tokens(2, LENGTH))) {
            assertThat(((DecodeEvent.Failed) call.next()).error().code()).isEqualTo(WorkerError.Code.LEASE_EXPIRED);
        }
        await().atMost(Service.PATIENCE).until(() -> status().load().kvTokensInUse() == 0);
    }

    @Test
    void onlyTheProbesAndMetricsAreOpenWithoutTheToken() {
        var stranger = new Client(decode.url(), "Authorization", "Bearer wrong");

        assertThat(stranger.get(WorkerApi.STATUS).status()).isEqualTo(401);
        assertThat(stranger.post(WorkerApi.GENERATE, "{}").status()).isEqualTo(401);
        for (String open : List.of("/actuator/health/liveness", "/actuator/health/readiness", "/actuator/prometheus")) {
            assertThat(stranger.get(open).status()).isEqualTo(200);
        }
    }

    /** Also renews the leases. */
    private static WorkerStatus status() {
        return Client.JSON.treeToValue(client.get(WorkerApi.STATUS).ok(), WorkerStatus.class);
    }

    private static final class Call implements AutoCloseable {
        private final Lines events;
        private final BlockChannel channel;
        Ticket ticket;

        Call(int[] prompt) {
            events = client.stream(
                    WorkerApi.GENERATE,
                    new GenerateRequest(
                            prompt, prompt.length, 8, GREEDY, null, PromptSource.REMOTE, 0, new Owner(0, 0, 0), null));
            assertThat(((DecodeEvent.Admitted) next()).cachedTokens()).isZero();
            ticket = ((DecodeEvent.AwaitingBlocks) next()).ticket();
            channel = BlockChannel.connect(transfer, ticket.transferAddress(), ChannelOptions.defaults())
                    .join();
        }

        DecodeEvent next() {
            DecodeEvent event = Client.JSON.treeToValue(events.next(), DecodeEvent.class);
            return event instanceof DecodeEvent.Heartbeat || event instanceof DecodeEvent.Progress ? next() : event;
        }

        void send(int[] tokens, int from, Fault fault) {
            reference.prefill(tokens);
            var header = new BlockHeader(
                    ticket.id(),
                    ticket.epoch(),
                    from,
                    from + 64,
                    CachedTokens.NONE,
                    new TokenChain(status().fingerprint(), null, tokens).hashUpTo(from + 64));
            Reservation slot = await().atMost(Service.PATIENCE)
                    .pollDelay(Duration.ZERO)
                    .until(() -> channel.tryReserve(reference.context().exportBytes(64)), Objects::nonNull);
            long size = reference.context().exportBlock(0, from, from + 64, slot.address(), slot.size());
            size -= fault == Fault.CUT_SHORT ? 100 : 0;
            byte[] summed = header.withChecksum(slot.buffers(), size);
            if (fault == Fault.DAMAGED) {
                ByteBuffer payload = slot.buffers().get(0);
                payload.put((int) size - 9, (byte) ~payload.get((int) size - 9));
            }
            slot.send(summed, size).join();
        }

        List<Integer> output() {
            assertThat(((DecodeEvent.Prefilled) next()).transferredTokens()).isEqualTo(LENGTH - 1);
            var output = new ArrayList<Integer>();
            while (next() instanceof DecodeEvent.Token token) {
                output.add(token.id());
            }
            return output;
        }

        @Override
        public void close() {
            events.close();
            channel.close();
        }
    }
}
