package dev.baton.transfer.contract;

import static dev.baton.transfer.contract.Waits.eventually;
import static dev.baton.transfer.contract.Waits.failure;
import static dev.baton.transfer.contract.Waits.result;
import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.transfer.TransferException;
import dev.baton.transfer.TransferException.Kind;
import dev.baton.transfer.Transport;
import dev.baton.transfer.channel.BlockChannel;
import dev.baton.transfer.channel.ChannelOptions;
import dev.baton.transfer.engine.Batch;
import dev.baton.transfer.engine.Peer;
import dev.baton.transfer.engine.Region;
import dev.baton.transfer.engine.RegionDescriptor;
import dev.baton.transfer.engine.TransferEngine;
import dev.baton.transfer.wire.HostPort;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** What every backend must do, against a peer in a second process. A backend's suite is a subclass that names it. */
public abstract class TransferContract extends ContractFixture {
    private static final int KIB = 1024;
    private static final int MIB = 1024 * KIB;

    @Test
    void aFinishedWriteIsInThePeersMemory() {
        // The last size is past Soft-RoCE's largest message.
        for (int size : new int[] {1, 4095, 64 * KIB + 1, 9 * MIB + 3}) {
            byte[] bytes = Bytes.random(size, size);
            RegionDescriptor target = remote.allocate(size, memoryKind());

            assertThat(result(peer.write(whole(regionOf(bytes), target)))).isEqualTo(transport());

            assertThat(remote.checksum(target)).as("%d bytes", size).isEqualTo(Bytes.checksum(bytes));
            remote.closeRegion(target);
        }
    }

    @Test
    void aFinishedReadIsInLocalMemory() {
        for (int size : new int[] {1, 4095, 9 * MIB + 3}) {
            RegionDescriptor source = remote.allocate(size, memoryKind());
            remote.fill(source, size);
            Region local = allocate(engine, size);

            assertThat(result(peer.read(whole(local, source)))).isEqualTo(transport());

            assertThat(Bytes.checksum(Bytes.get(local))).isEqualTo(Bytes.checksum(Bytes.random(size, size)));
            remote.closeRegion(source);
        }
    }

    @Test
    void aBatchOfManyPiecesTouchesOnlyItsRangesInBothDirections() {
        int pieces = 3000;
        int stride = 100;
        byte[] bytes = Bytes.random(1, pieces * stride);
        RegionDescriptor target = remote.allocate(bytes.length, memoryKind());
        Region readBack = allocate(engine, bytes.length);
        Batch write = Batch.between(regionOf(bytes), target);
        Batch read = Batch.between(readBack, target);
        byte[] expectedThere = new byte[bytes.length];
        byte[] expectedHere = new byte[bytes.length];
        for (int i = 0; i < pieces; i++) {
            // Runs of ten stay neighbours on both sides, and the runs change places.
            int from = i * stride;
            int to = ((pieces / 10 - 1 - i / 10) * 10 + i % 10) * stride;
            int length = i % 3 == 0 ? i % stride : stride;
            write.add(from, to, length);
            read.add(from, to, length);
            System.arraycopy(bytes, from, expectedThere, to, length);
            System.arraycopy(bytes, from, expectedHere, from, length);
        }

        result(peer.write(write));
        result(peer.read(read));

        assertThat(remote.checksum(target)).isEqualTo(Bytes.checksum(expectedThere));
        assertThat(Bytes.checksum(Bytes.get(readBack))).isEqualTo(Bytes.checksum(expectedHere));
    }

    @Test
    void theNotificationArrivesAfterTheBytes() {
        RegionDescriptor target = remote.allocate(MIB, memoryKind());
        for (int round = 0; round < 3; round++) {
            byte[] bytes = Bytes.random(round, MIB);

            result(peer.write(whole(regionOf(bytes), target).thenNotify(idOf(target))));

            eventually().until(() -> !notifications.isEmpty());
            assertThat(ByteBuffer.wrap(notifications.remove()).getLong()).isEqualTo(Bytes.checksum(bytes));
        }
    }

    @Test
    void writesFromSeveralThreadsAndConnectionsAllLand() {
        int writes = 600;
        byte[] bytes = Bytes.random(2, writes * KIB);
        Region local = regionOf(bytes);
        RegionDescriptor target = remote.allocate(bytes.length, memoryKind());
        List<Peer> peers = List.of(peer, result(engine.connect(address)));

        IntStream.range(0, writes)
                .parallel()
                .mapToObj(i ->
                        peers.get(i % 2).write(Batch.between(local, target).add((long) i * KIB, (long) i * KIB, KIB)))
                .toList()
                .forEach(Waits::result);

        assertThat(remote.checksum(target)).isEqualTo(Bytes.checksum(bytes));
    }

    @Test
    void aRangeOutsideEitherRegionIsRefusedAndNothingIsWritten() {
        Region local = regionOf(Bytes.random(3, 8 * KIB));
        RegionDescriptor target = remote.allocate(4 * KIB, memoryKind());
        var enlarged = new RegionDescriptor(target.id(), MIB, target.kind());
        var unknown = new RegionDescriptor(target.id() + 2, target.size(), target.kind());

        for (Batch batch : List.of(
                Batch.between(local, target).add(0, 0, 1).add(0, 4 * KIB - 1, 2),
                Batch.between(local, target).add(0, -1, 1),
                Batch.between(local, target).add(0, 1, -1),
                Batch.between(local, target).add(0, Long.MAX_VALUE, 2),
                Batch.between(local, target).add(8 * KIB, 0, 1),
                Batch.between(local, enlarged).add(0, 0, 8 * KIB),
                Batch.between(local, unknown).add(0, 0, 1))) {
            assertThat(failure(peer.write(batch)).kind()).isEqualTo(Kind.OUT_OF_BOUNDS);
            assertThat(failure(peer.read(batch)).kind()).isEqualTo(Kind.OUT_OF_BOUNDS);
        }

        assertThat(remote.checksum(target)).isEqualTo(Bytes.checksum(new byte[4 * KIB]));
        assertThat(result(peer.write(whole(local, target)))).isEqualTo(transport());
    }

    @Test
    void aPeerWithoutTheTokenIsRefused() {
        TransferEngine stranger =
                closeLater(TransferEngine.open(config().token("another").build()));

        assertThat(failure(stranger.connect(address)).kind()).isEqualTo(Kind.UNAUTHORIZED);
    }

    @Test
    void aRegionClosedUnderWritesRefusesLaterOnesAndHarmsNothing() {
        byte[] bytes = Bytes.random(4, 256 * KIB);
        Region local = regionOf(bytes);
        RegionDescriptor target = remote.allocate(bytes.length, memoryKind());
        result(peer.write(whole(local, target)));
        List<CompletableFuture<Transport>> writes = startWrites(peer, local, target);

        remote.closeRegion(target);

        assertThat(failure(peer.write(whole(local, target))).kind()).isEqualTo(Kind.OUT_OF_BOUNDS);
        assertEachSucceedsOrFailsWith(writes, Kind.OUT_OF_BOUNDS);
        RegionDescriptor next = remote.allocate(bytes.length, memoryKind());
        result(peer.write(whole(local, next)));
        assertThat(remote.checksum(next)).isEqualTo(Bytes.checksum(bytes));
    }

    @Test
    void closingTheLocalRegionLetsItsWritesFinish() {
        byte[] bytes = Bytes.random(5, 256 * KIB);
        Region local = regionOf(bytes);
        RegionDescriptor target = remote.allocate(bytes.length, memoryKind());
        List<CompletableFuture<Transport>> writes = startWrites(peer, local, target);

        local.close();

        writes.forEach(Waits::result);
        assertThat(remote.checksum(target)).isEqualTo(Bytes.checksum(bytes));
        assertThat(failure(peer.write(whole(local, target))).kind()).isEqualTo(Kind.CLOSED);
    }

    @Test
    void closingTheConnectionEndsEveryWrite() {
        Region local = allocate(engine, 256 * KIB);
        RegionDescriptor target = remote.allocate(local.size(), memoryKind());
        result(peer.write(whole(local, target)));
        List<CompletableFuture<Transport>> writes = startWrites(peer, local, target);

        peer.close();

        assertEachSucceedsOrFailsWith(writes, Kind.CLOSED);
        assertThat(failure(peer.write(whole(local, target))).kind()).isEqualTo(Kind.CLOSED);
    }

    @Test
    void aFrozenPeerIsATypedErrorAndNotAHang() {
        RegionDescriptor target = remote.allocate(256 * KIB, memoryKind());
        result(peer.write(whole(allocate(engine, 256 * KIB), target)));
        TransferEngine impatient = closeLater(
                TransferEngine.open(config().peerTimeout(shortPeerTimeout()).build()));
        Peer connection = result(impatient.connect(address));
        Region local = allocate(impatient, 256 * KIB);
        result(connection.write(whole(local, target)));

        remote.freeze();
        try {
            // One-sided writes may well succeed without the peer's CPU.
            List<CompletableFuture<Transport>> writes = startWrites(connection, local, target);
            assertThat(result(connection.closed()).kind()).isEqualTo(Kind.PEER_LOST);
            assertEachSucceedsOrFailsWith(writes, Kind.PEER_LOST, Kind.LINK_FAILED);
            assertThat(failure(connection.write(whole(local, target))).kind()).isEqualTo(Kind.PEER_LOST);
        } finally {
            remote.thaw();
        }
    }

    @Test
    void aKilledPeerIsATypedErrorAndItsSuccessorIsReachedAtTheSameAddress() {
        byte[] bytes = Bytes.random(6, 256 * KIB);
        Region local = regionOf(bytes);
        PeerProcess first = closeLater(startPeer(0));
        String sameAddress = first.listen();
        RegionDescriptor stale = first.allocate(bytes.length, memoryKind());
        Peer before = result(engine.connect(sameAddress));
        result(before.write(whole(local, stale)));
        List<CompletableFuture<Transport>> writes = startWrites(before, local, stale);

        first.kill();

        assertThat(result(before.closed()).kind()).isEqualTo(Kind.PEER_LOST);
        assertEachSucceedsOrFailsWith(writes, Kind.PEER_LOST, Kind.LINK_FAILED);
        PeerProcess second = closeLater(startPeer(HostPort.parse(sameAddress).port()));
        Peer after = closeLater(result(engine.connect(second.listen())));
        RegionDescriptor fresh = second.allocate(bytes.length, memoryKind());
        assertThat(after.incarnation()).isNotEqualTo(before.incarnation());
        assertThat(failure(after.write(whole(local, stale))).kind()).isEqualTo(Kind.OUT_OF_BOUNDS);
        result(after.write(whole(local, fresh)));
        assertThat(second.checksum(fresh)).isEqualTo(Bytes.checksum(bytes));
    }

    @Test
    void aChannelDeliversBlocksOfEverySizeOnceAndInOrder() {
        String listener = remote.listenForBlocks(16 * KIB, 8);
        BlockChannel channel = closeLater(result(BlockChannel.connect(engine, listener, ChannelOptions.defaults())));
        int[] sizes = {0, 1, 16 * KIB, 16 * KIB + 1, 128 * KIB, 128 * KIB + 1, 5000, MIB};
        var expected = new ArrayList<String>();
        var sent = new ArrayList<CompletableFuture<Transport>>();

        for (int i = 0; i < 3 * sizes.length; i++) {
            byte[] bytes = Bytes.random(i, sizes[i % sizes.length]);
            sent.add(Waits.send(channel, i, bytes));
            expected.add(i + ":" + Bytes.checksum(bytes) + ":" + transport());
        }

        assertThat(remote.takeBlocks(expected.size())).isEqualTo(expected);
        assertThat(sent).map(Waits::result).containsOnly(transport());
    }

    private static Batch whole(Region local, RegionDescriptor remote) {
        return Batch.between(local, remote).add(0, 0, remote.size());
    }

    private static byte[] idOf(RegionDescriptor region) {
        return ByteBuffer.allocate(Long.BYTES).putLong(region.id()).array();
    }

    private static List<CompletableFuture<Transport>> startWrites(Peer to, Region local, RegionDescriptor target) {
        return IntStream.range(0, 64)
                .mapToObj(i -> to.write(whole(local, target)))
                .toList();
    }

    private static void assertEachSucceedsOrFailsWith(List<CompletableFuture<Transport>> writes, Kind... kinds) {
        for (CompletableFuture<Transport> write : writes) {
            Throwable error = result(write.handle((transport, thrown) -> thrown));
            if (error != null) {
                assertThat(error)
                        .isInstanceOfSatisfying(
                                TransferException.class,
                                typed -> assertThat(typed.kind())
                                        .as(typed.getMessage())
                                        .isIn(List.of(kinds)));
            }
        }
    }
}
