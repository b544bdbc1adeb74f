package dev.baton.transfer.channel;

import static dev.baton.transfer.Transport.RDMA;
import static dev.baton.transfer.Transport.SHM;
import static dev.baton.transfer.Transport.TCP;
import static dev.baton.transfer.Transport.XGMI;
import static dev.baton.transfer.contract.Waits.eventually;
import static dev.baton.transfer.contract.Waits.failure;
import static dev.baton.transfer.contract.Waits.result;
import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.transfer.TransferException.Kind;
import dev.baton.transfer.Transport;
import dev.baton.transfer.contract.Waits;
import dev.baton.transfer.engine.FakeBackend;
import dev.baton.transfer.engine.FakeHost;
import dev.baton.transfer.spi.Operation;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Which transport carries a channel's blocks, and how they move to another. */
class ChannelRoutingTest extends ChannelFixture {
    private final FakeHost host = host("a", RDMA, XGMI, SHM);
    private final FakeBackend rdma = host.backend(RDMA);

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {"auto|false|SHM", "auto|true|XGMI", "xgmi|false|XGMI", "xgmi,tcp|false|XGMI", "tcp,xgmi|false|TCP"
            })
    void blocksAreInHostMemoryWhicheverTransportIsChosen(String transport, boolean gpuStaging, Transport expected) {
        open(host.open(transport), host.open(transport), OPTIONS.withGpuStaging(gpuStaging));

        assertThat(List.of(roundTrip(0, 0), roundTrip(1, SLOT + 1), roundTrip(2, RING + 1)))
                .containsOnly(expected);
    }

    @Test
    void rdmaThatFellBackCarriesBlocksOverXgmiAfterOneWarningOnEachSide() {
        FakeHost noNic = host("a", XGMI);
        open(
                noNic.open("rdma", config -> config.xgmiFallback(true)),
                noNic.open("rdma", config -> config.xgmiFallback(true)),
                OPTIONS);

        assertThat(roundTrip(0, SLOT)).isEqualTo(XGMI);
        assertThat(warnings.lines()).hasSize(2);
    }

    @Test
    void aChannelThatEndsOnTcpWarnsOnce() {
        open(host("a", XGMI).open("auto"), host("b").open("auto"), OPTIONS);

        assertThat(roundTrip(0, SLOT)).isEqualTo(TCP);
        assertThat(warnings.lines()).singleElement().asString().contains("xgmi: ", "rdma: no rdma hardware");
    }

    @Test
    void aReceiverThatNoTransportReachesFailsTheConnect() {
        String address = BlockListener.open(host("b", XGMI).open("xgmi"), OPTIONS, arrived::add)
                .address();

        assertThat(failure(BlockChannel.connect(host.open("xgmi"), address, OPTIONS))
                        .kind())
                .isEqualTo(Kind.NO_ROUTE);
    }

    @Test
    void aRingThatCannotBePinnedGoesToTheNextTransport() {
        rdma.maxRegistrationBytes = RING - 1;
        openOver("rdma,tcp", Duration.ofHours(1));

        assertThat(roundTrip(0, SLOT)).isEqualTo(TCP);
        assertThat(warnings.lines()).singleElement().asString().contains("Raise the memlock limit.");
    }

    @Test
    void writesThatFinishOutOfOrderAreDeliveredInOrder() {
        openOver("rdma", Duration.ofHours(1));
        rdma.holding = true;
        send(0, SLOT);
        send(1, SLOT);
        eventually().until(() -> rdma.held.size() == 2);
        FakeBackend.Held first = rdma.held.remove();

        rdma.held.remove().finish();
        first.finish();

        take(0, SLOT);
        take(1, SLOT);
    }

    @Test
    void afterALinkFailureEveryBlockArrivesOnceAndAHeldOneIsUntouched() {
        openOver("rdma,tcp", Duration.ofHours(1));
        send(0, SLOT);
        ReceivedBlock heldInOldRing = take(0, SLOT);
        rdma.holding = true;
        var sent = new ArrayList<>(List.of(send(1, SLOT), send(2, SLOT), send(3, RING + 1)));
        eventually().until(() -> rdma.held.size() == 3);
        // Block 2 has landed, but waits behind block 1, which never will.
        List.copyOf(rdma.held).get(1).finish();

        rdma.setDown(true);
        sent.add(send(4, SLOT));

        assertThat(sent).map(Waits::result).containsOnly(TCP);
        List.of(take(1, SLOT), take(2, SLOT), take(3, RING + 1), take(4, SLOT)).forEach(ReceivedBlock::close);
        assertIntact(heldInOldRing, 0, SLOT);
        assertThat(roundTrip(5, SLOT)).isEqualTo(TCP);
    }

    @Test
    void theChannelReturnsToTheBetterTransportOnAFreshRing() {
        openOver("rdma,tcp", Duration.ofMillis(20));
        roundTrip(0, SLOT);
        long suspectRing = lastPosted().remote().id();
        rdma.setDown(true);
        assertThat(roundTrip(1, SLOT)).isEqualTo(TCP);

        rdma.setDown(false);

        var number = new AtomicInteger(2);
        eventually().until(() -> roundTrip(number.getAndIncrement(), SLOT) == RDMA);
        assertThat(lastPosted().remote().id()).isNotEqualTo(suspectRing);
    }

    @Test
    void aLinkThatKeepsFailingLosesAndRepeatsNothing() {
        openOver("rdma,tcp", Duration.ofMillis(1));
        var faults = new Random(1);
        rdma.fails = operation -> faults.nextInt(8) == 0;
        var sizes = new Random(2);
        var number = new AtomicInteger();

        eventually().until(() -> {
            int first = number.getAndAdd(3);
            int[] three = {sizes.nextInt(SLOT), sizes.nextInt(SLOT), sizes.nextBoolean() ? RING + 1 : SLOT};
            for (int i = 0; i < 3; i++) {
                send(first + i, three[i]);
            }
            for (int i = 0; i < 3; i++) {
                take(first + i, three[i]).close();
            }
            return host.fallbacks("link_failed") >= 30;
        });

        roundTrip(number.get(), 1);
    }

    @Test
    void aChannelWhoseOnlyTransportNeverDeliversGivesUp() {
        openOver("rdma", Duration.ofHours(1));
        rdma.fails = operation -> operation.ranges().get(0).length() == SLOT;

        CompletableFuture<Transport> sent = send(0, SLOT);

        assertThat(failure(sent).kind()).isEqualTo(Kind.LINK_FAILED);
        assertThat(result(channel.closed()).kind()).isEqualTo(Kind.LINK_FAILED);
        assertThat(rdma.links).hasValue(Sender.MAX_FRUITLESS_RINGS);
        assertThat(arrived).isEmpty();
    }

    private void openOver(String transport, Duration rest) {
        open(host.open(transport, config -> config.restPeriod(rest)), host.open(transport), OPTIONS);
    }

    private Operation lastPosted() {
        return rdma.posted.get(rdma.posted.size() - 1);
    }
}
