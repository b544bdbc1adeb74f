package dev.baton.transfer.engine;

import static dev.baton.transfer.Transport.RDMA;
import static dev.baton.transfer.contract.Waits.eventually;
import static dev.baton.transfer.contract.Waits.failure;
import static dev.baton.transfer.contract.Waits.result;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.baton.transfer.TransferException.Kind;
import dev.baton.transfer.Transport;
import dev.baton.transfer.contract.Bytes;
import dev.baton.transfer.wire.HostPort;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** What the engine does for every backend: addresses, limits, and the lifetime of memory. */
class TransferEngineTest extends FakeCluster {
    private final FakeHost host = host("a", RDMA);

    @Test
    void listensOnLoopbackByDefault() {
        assertThat(host.open("tcp").listen((from, message) -> {}).address()).matches("127\\.0\\.0\\.1:[0-9]+");
    }

    @Test
    void bindsNoOtherAddressWithoutAToken() {
        TransferEngine engine = host.open("tcp", config -> config.bindAddress("0.0.0.0"));

        assertThatThrownBy(() -> engine.listen((from, message) -> {})).hasMessageContaining("BATON_CLUSTER_TOKEN");
    }

    @Test
    void isReachedUnderAnAdvertisedName() {
        TransferEngine target = host.open("tcp", config -> config.advertisedAddress("localhost"));
        TransferEngine source = host.open("tcp");
        String address = target.listen((from, message) -> {}).address();

        assertThat(address).startsWith("localhost:");
        assertThat(result(result(source.connect(address)).write(hostBatch(source, target))))
                .isEqualTo(Transport.TCP);
    }

    @Test
    void advertisesAnIpv6AddressInBrackets() {
        for (String given : List.of("::1", "[::1]")) {
            String address = host.open("tcp", config -> config.advertisedAddress(given))
                    .listen((from, message) -> {})
                    .address();

            assertThat(address).startsWith("[::1]:");
            assertThat(HostPort.parse(address).host()).isEqualTo("::1");
        }
    }

    @Test
    void aPortInUseIsNamedWithARemedy() {
        int port = HostPort.parse(host.open("tcp").listen((from, message) -> {}).address())
                .port();
        TransferEngine second = host.open("tcp", config -> config.port(port));

        assertThatThrownBy(() -> second.listen((from, message) -> {}))
                .hasMessageContainingAll("127.0.0.1:" + port, "Choose another transfer port");
    }

    @Test
    void aServerThatNeverAnswersIsATypedError() throws IOException {
        try (var silent = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            TransferEngine engine = host.open("tcp", config -> config.peerTimeout(Duration.ofMillis(200)));

            assertThat(failure(engine.connect("127.0.0.1:" + silent.getLocalPort()))
                            .kind())
                    .isEqualTo(Kind.PEER_LOST);
        }
    }

    @Test
    void aClientOfAnotherProtocolIsDroppedAndOthersAreServed() throws IOException {
        String address = host.open("tcp").listen((from, message) -> {}).address();

        try (var browser = new Socket(
                InetAddress.getLoopbackAddress(), HostPort.parse(address).port())) {
            browser.getOutputStream().write("GET / HT".getBytes(StandardCharsets.US_ASCII));
            assertThat(browser.getInputStream().read()).isEqualTo(-1);
        }

        assertThat(result(host.open("tcp").connect(address)).isOpen()).isTrue();
    }

    @Test
    void notificationsSentBeforeCloseArriveInOrder() {
        List<Integer> seen = new CopyOnWriteArrayList<>();
        Listener listener = host.open("tcp")
                .listen((from, message) -> seen.add(ByteBuffer.wrap(message).getInt()));
        List<Integer> numbers = IntStream.range(0, 2000).boxed().toList();

        try (Peer peer = result(host.open("tcp").connect(listener.address()))) {
            numbers.forEach(number ->
                    peer.sendNotification(ByteBuffer.allocate(4).putInt(number).array()));
        }

        eventually().untilAsserted(() -> assertThat(seen).isEqualTo(numbers));
    }

    @Test
    void aRegisteredBufferIsWrittenInPlace() {
        TransferEngine source = host.open("tcp");
        TransferEngine target = host.open("tcp");
        ByteBuffer buffer = ByteBuffer.allocateDirect(16);
        Region local = closeLater(source.allocate(8));
        local.buffer(0, 8).putLong(42);

        result(connect(source, target)
                .write(Batch.between(local, closeLater(target.register(buffer)).descriptor())
                        .add(0, 8, 8)));

        assertThat(buffer.getLong(8)).isEqualTo(42);
    }

    @Test
    void neitherRegionIsFreedWhileAWriteIsInFlight() {
        TransferEngine source = host.open("rdma");
        TransferEngine target = host.open("rdma");
        Peer peer = connect(source, target);
        Region local = source.allocate(100);
        Region remote = target.allocate(100);
        Batch batch = Batch.between(local, remote.descriptor()).add(0, 0, 100);
        result(peer.write(batch));
        host.backend(RDMA).holding = true;
        CompletableFuture<Transport> write = peer.write(batch);

        List<CompletableFuture<Void>> freed = List.of(local.closeAsync(), remote.closeAsync());
        // A round trip behind the revocation, so that a premature answer to it would have been sent.
        result(peer.write(Batch.between(
                closeLater(source.allocate(1)), closeLater(target.allocate(1)).descriptor())));

        assertThat(freed).noneMatch(CompletableFuture::isDone);
        host.backend(RDMA).held.remove().finish();
        result(write);
        freed.forEach(CompletableFuture::join);
    }

    @Test
    void aRegionOutlivesItsEngineAndTheBackendsCloseAfterIt() {
        TransferEngine engine = host.open("rdma");
        Region region = engine.allocate(4);

        engine.close();

        assertThat(Bytes.get(region)).containsExactly(0, 0, 0, 0);
        assertThat(host.backend(RDMA).closes).hasValue(0);
        region.close();
        assertThat(host.backend(RDMA).closes).hasValue(1);
        assertThatThrownBy(() -> engine.allocate(1)).hasMessageContaining("closed");
    }

    @Test
    void batchesPastTheLimitAreRefusedAtOnce() {
        TransferEngine source = host.open("rdma");
        TransferEngine target = host.open("rdma");
        Batch batch = hostBatch(source, target);
        try (Peer peer = connect(source, target)) {
            result(peer.write(batch));
            host.backend(RDMA).holding = true;
            IntStream.range(0, Peer.MAX_IN_FLIGHT).forEach(i -> peer.write(batch));

            assertThat(failure(peer.write(batch)).kind()).isEqualTo(Kind.EXHAUSTED);
        }
    }

    @Test
    void gpuMemoryNeedsAGpuBackend() {
        assertThatThrownBy(() -> host.open("tcp").allocateGpu(0, 1)).hasMessageContaining("xgmi or cuda-ipc");
    }

    @Test
    void aLargeOperationIsAllowedLongerBeforeItCountsAsStalled() {
        var clock = new AtomicLong();
        var watch = new StallWatch(Duration.ofSeconds(8), clock::get);
        watch.started(10 * StallWatch.SLOWEST_BYTES_PER_SECOND);

        clock.set(Duration.ofSeconds(18).toNanos());
        assertThat(watch.stalled()).isFalse();
        clock.incrementAndGet();
        assertThat(watch.stalled()).isTrue();
        watch.finished();
        assertThat(watch.stalled()).isFalse();
    }
}
