package dev.baton.transfer.ucx;

import static dev.baton.transfer.contract.Waits.result;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.jna.NativeLibrary;
import dev.baton.testing.Suite;
import dev.baton.transfer.Availability;
import dev.baton.transfer.MemoryKind;
import dev.baton.transfer.TransferConfig;
import dev.baton.transfer.TransferException.Kind;
import dev.baton.transfer.Transport;
import dev.baton.transfer.contract.Bytes;
import dev.baton.transfer.contract.LeakCheck;
import dev.baton.transfer.contract.TransferContract;
import dev.baton.transfer.engine.Batch;
import dev.baton.transfer.engine.Peer;
import dev.baton.transfer.engine.Region;
import dev.baton.transfer.engine.RegionDescriptor;
import dev.baton.transfer.engine.TransferEngine;
import dev.baton.transfer.spi.Backend;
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
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

/** The contract, and what is UCX's own, under one value of {@code UCX_TLS} and whichever UCX this process finds. */
abstract class UcxContract extends TransferContract {
    private static final int MIB = 1 << 20;
    private static final PeerInfo SELF =
            new PeerInfo(1, "", new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0, Map.of());

    private final String allowed;
    private final String expectedChoice;

    UcxContract(String allowed, String expectedChoice) {
        this.allowed = allowed;
        this.expectedChoice = expectedChoice;
    }

    static void requireUcx() {
        Availability ucx = probe(Map.of("UCX_NET_DEVICES", "lo"));
        Suite.require(
                ucx.usable() || !ucx.details().get(0).matches("UCX (cannot be loaded|needs).*"),
                "UCX is not installed");
    }

    static Availability probe(Map<String, String> environment) {
        return TransferEngine.probe(
                        TransferConfig.builder().environment(environment).build())
                .stream()
                .filter(backend -> backend.transport() == Transport.UCX)
                .findFirst()
                .orElseThrow();
    }

    @Override
    protected Transport transport() {
        return Transport.UCX;
    }

    @Override
    protected void prepare() {
        requireUcx();
    }

    @Override
    protected Map<String, String> environment() {
        return Map.of("UCX_TLS", allowed, "UCX_NET_DEVICES", "lo");
    }

    @Test
    void probeShowsWhatUcxChose() {
        assertThat(probe(environment()).details())
                .last()
                .asString()
                .matches("chosen within this node: " + expectedChoice);
    }

    @Test
    void theTargetItselfRefusesWhatLiesOutsideItsRegions() {
        Region source = regionOf(Bytes.random(1, MIB));
        Region room = allocate(engine, 3 * MIB);
        var local = new Memory(1, source.address(), MIB, MemoryKind.HOST, 0);
        var registered = new Memory(2, room.address() + MIB, MIB, MemoryKind.HOST, 0);
        var unregistered = new Memory(3, room.address(), MIB, MemoryKind.HOST, 0);
        var leases = new AtomicInteger();
        Backend backend =
                closeLater(UcxBackend.open(new BackendContext(config().build(), "", only(registered, leases))));
        Link link = closeLater(backend.connect(SELF));
        Inbound inbound = closeLater(backend.accept(SELF, link.offer()));
        link.establish(inbound.answer());

        // Small pieces travel with their header, and large ones by rendezvous.
        for (long length : new long[] {16, MIB}) {
            for (Direction direction : Direction.values()) {
                for (Operation outside : List.of(
                        operation(direction, local, registered, MIB - length + 1, length),
                        operation(direction, local, registered, -1, length),
                        operation(direction, local, registered, Long.MAX_VALUE, length),
                        operation(direction, local, unregistered, 0, length))) {
                    Throwable refusal = result(link.post(outside).handle((done, failure) -> failure));
                    assertThat(refusal).hasFieldOrPropertyWithValue("kind", Kind.OUT_OF_BOUNDS);
                }
            }
        }

        assertThat(Bytes.get(room)).isEqualTo(new byte[3 * MIB]);
        assertThat(Bytes.get(source)).isEqualTo(Bytes.random(1, MIB));
        result(link.post(operation(Direction.WRITE, local, registered, 0, MIB)));
        assertThat(room.buffer(MIB, MIB)).isEqualTo(source.buffer(0, MIB));
        assertThat(leases).hasValue(0);
    }

    /** With UCX's own defaults, each of 1.13 and 1.22 has a way of aborting one of the two processes here. */
    @Test
    void bothProcessesSurviveConnectionsClosedUnderHeavyTraffic() {
        int[] sizes = {100, 30_000, MIB, 8 * MIB, 8 * MIB};
        Region local = regionOf(Bytes.random(2, 8 * MIB));
        RegionDescriptor target = remote.allocate(8 * MIB, MemoryKind.HOST);
        for (int round = 0; round < 12; round++) {
            var batches = new ArrayList<CompletableFuture<Transport>>();
            try (Peer doomed = result(engine.connect(address))) {
                for (int i = 0; i < 200; i++) {
                    Batch batch = Batch.between(local, target).add(0, 0, sizes[i % sizes.length]);
                    batches.add(i % 2 == 0 ? doomed.write(batch) : doomed.read(batch));
                }
                result(batches.get(round));
            }
            batches.forEach(batch -> result(batch.exceptionally(closed -> null)));
        }

        RegionDescriptor fresh = remote.allocate(8 * MIB, MemoryKind.HOST);
        result(peer.write(Batch.between(local, fresh).add(0, 0, 8 * MIB)));
        assertThat(remote.checksum(fresh)).isEqualTo(Bytes.checksum(Bytes.get(local)));
    }

    @Test
    void anIdleLinkSleeps() throws InterruptedException {
        Duration idle = Duration.ofSeconds(1);
        result(peer.write(Batch.between(allocate(engine, MIB), remote.allocate(MIB, MemoryKind.HOST))
                .add(0, 0, MIB)));
        long before = progressThreadsCpuNanos();

        Thread.sleep(idle.toMillis());

        assertThat(before).isPositive();
        assertThat(progressThreadsCpuNanos() - before).isLessThan(idle.toNanos() / 20);
    }

    @Test
    void noSignalIsHandledByUcx() throws IOException {
        List<String[]> ucxCode = Files.readAllLines(Path.of("/proc/self/maps")).stream()
                .filter(line -> line.contains("/libucs"))
                .map(line -> line.split("[- ]"))
                .toList();
        assertThat(ucxCode).isNotEmpty();

        for (int signal = 1; signal < 32; signal++) {
            long[] action = new long[32];
            NativeLibrary.getInstance("c").getFunction("sigaction").invokeInt(new Object[] {signal, null, action});
            assertThat(ucxCode)
                    .as("the handler of signal %d", signal)
                    .noneMatch(range ->
                            Long.parseLong(range[0], 16) <= action[0] && action[0] < Long.parseLong(range[1], 16));
        }
    }

    @Test
    void manyConnectionsLeakNothing() throws IOException {
        peer.close();
        LeakCheck.assertNoLeak(config().build(), 60);
    }

    private static long progressThreadsCpuNanos() {
        return Thread.getAllStackTraces().keySet().stream()
                .filter(thread -> thread.getName().equals("baton-ucx-progress"))
                .mapToLong(thread -> ManagementFactory.getThreadMXBean().getThreadCpuTime(thread.getId()))
                .sum();
    }

    private static Operation operation(Direction direction, Memory local, Memory remote, long offset, long length) {
        return new Operation(
                direction, local, Registration.NONE, remote, () -> {}, List.of(new Range(0, offset, length)));
    }

    private static RegionTable only(Memory region, AtomicInteger leases) {
        return id -> {
            if (id != region.id()) {
                return null;
            }
            leases.incrementAndGet();
            return new RegionTable.Lease() {
                @Override
                public Memory memory() {
                    return region;
                }

                @Override
                public void close() {
                    leases.decrementAndGet();
                }
            };
        };
    }
}
