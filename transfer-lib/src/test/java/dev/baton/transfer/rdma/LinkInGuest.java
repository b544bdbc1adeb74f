package dev.baton.transfer.rdma;

import static dev.baton.transfer.contract.Waits.eventually;
import static dev.baton.transfer.rdma.Rig.failureOf;
import static dev.baton.transfer.spi.Operation.Direction.READ;
import static dev.baton.transfer.spi.Operation.Direction.WRITE;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.transfer.TransferException;
import dev.baton.transfer.TransferException.Kind;
import dev.baton.transfer.rdma.Rig.Buffer;
import dev.baton.transfer.rdma.Rig.Joined;
import dev.baton.transfer.rdma.binding.NativeVerbs;
import dev.baton.transfer.rdma.binding.Verbs;
import dev.baton.transfer.rdma.binding.Verbs.Limits;
import dev.baton.transfer.rdma.binding.Verbs.WorkRequest;
import dev.baton.transfer.rdma.binding.VerbsException;
import dev.baton.transfer.spi.Backend;
import dev.baton.transfer.spi.Inbound;
import dev.baton.transfer.spi.Link;
import dev.baton.transfer.spi.Operation.Range;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class LinkInGuest {
    @RegisterExtension
    final Rig rig = new Rig();

    private final Verbs real = NativeVerbs.load();

    @Test
    void oneWriteIsStripedOverEveryQueuePairOfBothDevices() throws Exception {
        Map<Long, Long> bytesByPair = new ConcurrentHashMap<>();
        var counting = new VerbsOverlay() {
            @SuppressWarnings({"unused", "EffectivelyPrivate"})
            public void post(long pair, List<WorkRequest> chain) {
                chain.forEach(request -> bytesByPair.merge(pair, (long) request.length(), Long::sum));
                real.post(pair, chain);
            }
        };

        rig.copy(rig.join(rig.open(counting.verbs()), rig.open(real)), WRITE, 1, 1 << 20);

        assertThat(bytesByPair.values()).hasSize(4).containsOnly(1L << 18);
    }

    @Test
    void transfersKeepWithinSmallAndUnequalLimits() throws Exception {
        var near = new LimitedDevice(new Limits(1, 50_000, 99, 99, 4, 99, 4096, 16, 16), 4096, 9_000);
        var far = new LimitedDevice(new Limits(1, 30_001, 99, 99, 4, 99, 4096, 16, 16), 1024, 7_000);
        Backend a = rig.open(near.verbs(), "DEVICES=rxe0");
        Backend b = rig.open(far.verbs(), "DEVICES=rxe1");
        Joined joined = rig.join(a, b);

        rig.copy(joined, WRITE, 3, 70_000);
        rig.copy(joined, READ, 3, 70_000);
        rig.copy(rig.join(b, a), WRITE, 100, 33);
        Buffer from = rig.buffer(a, 200_000);
        Buffer to = rig.buffer(b, 200_000);
        byte[] expected = to.bytes();
        System.arraycopy(from.bytes(), 49_999, expected, 7, 150_000);
        joined.post(WRITE, from, to, new Range(49_999, 7, 150_000)).get(120, SECONDS);

        assertThat(to.bytes()).isEqualTo(expected);
        assertThat(near.pathMtus).containsOnly(1024);
    }

    @Test
    void aChainPostedOnlyInPartFailsItsOperationAndTheLink() {
        var halting = new VerbsOverlay() {
            @SuppressWarnings({"unused", "EffectivelyPrivate"})
            public void post(long pair, List<WorkRequest> chain) {
                real.post(pair, chain.subList(0, 1));
                if (chain.size() > 1) {
                    throw new VerbsException("ibv_post_send", VerbsException.ENOMEM);
                }
            }
        };
        Joined joined = rig.join(rig.open(halting.verbs(), "DEVICES=rxe0"), rig.open(real, "DEVICES=rxe1"));

        assertThat(failureOf(() -> rig.copy(joined, WRITE, 8, 100))).hasMessageContaining("ibv_post_send");
        assertThat(failureOf(() -> rig.copy(joined, WRITE, 1, 100)).kind()).isEqualTo(Kind.LINK_FAILED);
    }

    @Test
    void aWriteToDeregisteredMemoryFailsAndChangesNothing() {
        Joined joined = rig.join(rig.open(real, "DEVICES=rxe0"), rig.open(real, "DEVICES=rxe1"));
        Buffer from = rig.buffer(joined.initiator(), 100);
        Buffer to = rig.buffer(joined.target(), 100);
        byte[] before = to.bytes();
        to.registration().close();

        TransferException failure = failureOf(
                () -> joined.post(WRITE, from, to, new Range(0, 0, 100)).get(120, SECONDS));

        assertThat(failure).hasMessageContainingAll("rxe0 port 1 to 192.0.2.2", "remote access error");
        assertThat(to.bytes()).isEqualTo(before);
    }

    @Test
    void closingALinkFailsWhatItsSilentPeerLeftInFlight() {
        Joined joined = rig.join(rig.open(real, "DEVICES=rxe0"), rig.open(real, "DEVICES=rxe1"));
        Buffer from = rig.buffer(joined.initiator(), 100);
        Buffer to = rig.buffer(joined.target(), 100);
        joined.inbound().close();
        var write = joined.post(WRITE, from, to, new Range(0, 0, 100));

        joined.link().close();

        assertThat(write).isCompletedExceptionally();
    }

    @Test
    void aLaneThatReachesNobodyIsLeftOut() throws Exception {
        Backend initiator = rig.open(real, "DEVICES=rxe0");
        Backend target = rig.open(real, "DEVICES=rxe1");
        Link link = rig.own(initiator.connect(Rig.PEER));
        List<Endpoint> offer = Endpoint.decode(link.offer());
        Inbound gone = rig.own(target.accept(Rig.PEER, Endpoint.encode(offer.subList(0, 1))));
        Inbound there = rig.own(target.accept(Rig.PEER, Endpoint.encode(offer.subList(1, 2))));
        gone.close();

        link.establish(Endpoint.encode(Arrays.asList(
                Endpoint.decode(gone.answer()).get(0),
                Endpoint.decode(there.answer()).get(0))));

        rig.copy(new Joined(initiator, target, link, there), WRITE, 8, 100);
    }

    @Test
    void anIdleLinkUsesNoCpu() throws Exception {
        rig.copy(rig.join(rig.open(real), rig.open(real)), WRITE, 8, 100);
        var previous = new AtomicLong();

        eventually().during(Duration.ofSeconds(1)).until(() -> {
            long used = Thread.getAllStackTraces().keySet().stream()
                    .filter(thread -> thread.getName().equals("baton-rdma"))
                    .mapToLong(thread -> ManagementFactory.getThreadMXBean().getThreadCpuTime(thread.getId()))
                    .sum();
            return previous.getAndSet(used) == used && used > 0;
        });
    }
}
