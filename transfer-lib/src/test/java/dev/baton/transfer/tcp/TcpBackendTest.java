package dev.baton.transfer.tcp;

import static dev.baton.transfer.contract.Waits.eventually;
import static dev.baton.transfer.contract.Waits.failure;
import static dev.baton.transfer.contract.Waits.result;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.baton.transfer.MemoryKind;
import dev.baton.transfer.TransferConfig;
import dev.baton.transfer.TransferException.Kind;
import dev.baton.transfer.binding.HostMemory;
import dev.baton.transfer.contract.Bytes;
import dev.baton.transfer.contract.Waits;
import dev.baton.transfer.engine.Batch;
import dev.baton.transfer.engine.FakeCluster;
import dev.baton.transfer.engine.Peer;
import dev.baton.transfer.engine.Region;
import dev.baton.transfer.engine.TransferEngine;
import dev.baton.transfer.spi.BackendContext;
import dev.baton.transfer.spi.Inbound;
import dev.baton.transfer.spi.Link;
import dev.baton.transfer.spi.Memory;
import dev.baton.transfer.spi.Operation;
import dev.baton.transfer.spi.Operation.Direction;
import dev.baton.transfer.spi.Operation.Range;
import dev.baton.transfer.spi.PeerInfo;
import dev.baton.transfer.spi.RegionTable;
import dev.baton.transfer.spi.Registration;
import dev.baton.transfer.wire.ServerPort;
import dev.baton.transfer.wire.Sockets;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The backend alone, without the engine's checks in front of its own. */
class TcpBackendTest extends FakeCluster {
    private static final int SIZE = 3 << 20;

    private final TransferConfig config =
            TransferConfig.builder().transport("tcp").build();
    private final Memory source = memory(1);
    private final Memory target = memory(2);
    private final TcpBackend backend = new TcpBackend(new BackendContext(config, "a", this::lease));
    private final ServerPort port = ServerPort.bind(config);
    private final PeerInfo self = new PeerInfo(
            1, "a", (InetSocketAddress) closeLater(port.socket()).socket().getLocalSocketAddress(), 0, Map.of());

    @Test
    void theTargetItselfRefusesARangeOutsideItsRegionsAndTheLaneGoesOn() throws IOException {
        Link link = dial(closeLater(backend.accept(self, new byte[0])));
        HostMemory.view(source.address(), SIZE).put(Bytes.random(1, SIZE));

        for (Direction direction : Direction.values()) {
            assertThat(failure(link.post(operation(direction, target, new Range(0, 1, SIZE))))
                            .kind())
                    .isEqualTo(Kind.OUT_OF_BOUNDS);
            assertThat(failure(link.post(operation(direction, source, new Range(0, 0, 1))))
                            .kind())
                    .isEqualTo(Kind.OUT_OF_BOUNDS);
        }

        assertThat(HostMemory.view(target.address(), SIZE)).isEqualTo(ByteBuffer.allocate(SIZE));
        result(link.post(operation(Direction.WRITE, target, new Range(0, 0, SIZE))));
        assertThat(HostMemory.view(target.address(), SIZE)).isEqualTo(ByteBuffer.wrap(Bytes.random(1, SIZE)));
    }

    @Test
    void aTicketAdmitsOneLane() throws IOException {
        Inbound inbound = closeLater(backend.accept(self, new byte[0]));
        dial(inbound);

        assertThatThrownBy(() -> dial(inbound)).hasMessageContaining("ticket");
    }

    @Test
    void bytesPassAStuckLaneButNoOutcomeDoes() throws IOException {
        Link link = closeLater(backend.connect(self));
        link.establish(closeLater(backend.accept(self, new byte[0])).answer());
        SocketChannel stuck = nextLane();
        backend.adopt(nextLane());
        HostMemory.view(target.address(), 2).put(new byte[] {5, 6});

        var first = link.post(operation(Direction.READ, target, new Range(100, 100, 100)));
        var refused = link.post(operation(Direction.READ, source, new Range(0, 0, 1)));
        var second = link.post(operation(Direction.READ, target, new Range(0, 0, 1)));
        var third = link.post(operation(Direction.READ, target, new Range(1, 1, 1)));

        // A lane takes its answers in order, so by now it has had those of the two before.
        eventually().until(() -> HostMemory.view(source.address(), 2).get(1) == 6);
        assertThat(List.of(first, refused, second, third)).noneMatch(CompletableFuture::isDone);
        backend.adopt(stuck);
        List.of(first, second, third).forEach(Waits::result);
        assertThatThrownBy(() -> result(refused)).cause().hasFieldOrPropertyWithValue("kind", Kind.OUT_OF_BOUNDS);
    }

    @Test
    void closingFailsAFullWindowOnEveryLane() {
        Link link = closeLater(backend.connect(self));
        link.establish(closeLater(backend.accept(self, new byte[0])).answer());
        var unanswered = Stream.generate(() -> link.post(operation(Direction.WRITE, target, new Range(0, 0, 1))))
                .limit(Link.MAX_IN_FLIGHT)
                .toList();

        link.close();

        assertThat(unanswered).allMatch(CompletableFuture::isCompletedExceptionally);
    }

    @Test
    void anAnswerWithoutATicketForEachLaneIsRefused() {
        Link link = closeLater(backend.connect(self));

        assertThatThrownBy(() -> link.establish(new byte[TcpLink.TICKET_BYTES]))
                .hasFieldOrPropertyWithValue("kind", Kind.PROTOCOL);
    }

    @Test
    void rangesMayLieBeyondTwoGibibytes() {
        long edge = 1L << 31;
        TransferEngine from = host("a").open("tcp");
        TransferEngine to = host("b").open("tcp");
        // Only the pages that are touched take memory.
        Region local = closeLater(from.allocate(edge + 100));
        Region remote = closeLater(to.allocate(edge + 100));
        local.buffer(edge - 50, 100).put(Bytes.random(2, 100));
        Peer peer = connect(from, to);

        result(peer.write(Batch.between(local, remote.descriptor()).add(edge - 50, edge, 100)));

        assertThat(remote.buffer(edge, 100)).isEqualTo(ByteBuffer.wrap(Bytes.random(2, 100)));
    }

    private Link dial(Inbound inbound) throws IOException {
        Link link = closeLater(backend.connect(self));
        link.establish(inbound.answer());
        for (int lane = 0; lane < TcpLink.LANES; lane++) {
            backend.adopt(nextLane());
        }
        return link;
    }

    private SocketChannel nextLane() throws IOException {
        SocketChannel lane = closeLater(port.socket().accept());
        assertThat(Sockets.answer(lane)).isEqualTo(Sockets.Purpose.LANE);
        return lane;
    }

    private Operation operation(Direction direction, Memory remote, Range range) {
        return new Operation(direction, source, Registration.NONE, remote, () -> {}, List.of(range));
    }

    private Memory memory(long id) {
        return new Memory(id, closeLater(HostMemory.allocate(SIZE)).address(), SIZE, MemoryKind.HOST, 0);
    }

    private RegionTable.Lease lease(long id) {
        return id == target.id() ? new Lease(target) : null;
    }

    private record Lease(Memory memory) implements RegionTable.Lease {
        @Override
        public void close() {}
    }
}
