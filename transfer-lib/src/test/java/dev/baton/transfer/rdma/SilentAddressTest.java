package dev.baton.transfer.rdma;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.jna.Platform;
import dev.baton.testing.Suite;
import dev.baton.transfer.contract.Waits;
import dev.baton.transfer.rdma.binding.Gid;
import dev.baton.transfer.rdma.binding.Verbs;
import dev.baton.transfer.rdma.binding.VerbsException;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** A target's answer to a peer with NICs on other networks, where each attempt takes the kernel a second. */
class SilentAddressTest {
    private static final Gid ANSWERING = ipv4(2);
    private static final int LIMIT = 4096;

    private final List<Gid> timedOut = new ArrayList<>();
    private final ReadBudget budget = new ReadBudget();

    @BeforeAll
    static void requireLinux() {
        Suite.require(Platform.isLinux(), "error numbers are Linux's");
    }

    @Test
    void aSilentAddressIsTriedOnceAndTheOtherLanesAreServed() {
        try (RdmaInbound inbound = accept(Waits.CEILING, ipv4(3), ANSWERING, ipv4(3), ANSWERING)) {
            assertThat(Endpoint.decode(inbound.answer())).map(Endpoint::lane).containsExactly(1, 3);
        }

        assertThat(timedOut).containsExactly(ipv4(3));
        assertThat(budget.take("nic", LIMIT, LIMIT)).isEqualTo(LIMIT);
    }

    @Test
    void noFurtherAddressIsTriedOnceThePeerTimeoutHasPassed() {
        assertThatThrownBy(() -> accept(Duration.ZERO, ipv4(3), ipv4(4), ipv4(5)))
                .hasMessageContaining("cannot reach 192.0.2.3");

        assertThat(timedOut).containsExactly(ipv4(3));
    }

    private RdmaInbound accept(Duration peerTimeout, Gid... peers) {
        List<Endpoint> offer = IntStream.range(0, peers.length)
                .mapToObj(lane -> new Endpoint(lane, 0, peers[lane], 0, 1024, lane, 0, LIMIT, 0))
                .toList();
        var rail = new Rail(
                new Nic(device(), "nic", 0, Rig.config()), new Verbs.Port(1, true, 1024, LIMIT, 0, true), ipv4(1));
        return new RdmaInbound(offer, List.of(rail), budget, peerTimeout);
    }

    private Verbs device() {
        return (Verbs) Proxy.newProxyInstance(
                Verbs.class.getClassLoader(), new Class<?>[] {Verbs.class}, (proxy, verb, arguments) -> {
                    if (arguments.length > 1
                            && arguments[1] instanceof Verbs.Path path
                            && !path.gid().equals(ANSWERING)) {
                        timedOut.add(path.gid());
                        throw new VerbsException("ibv_modify_qp to RTR", VerbsException.ETIMEDOUT);
                    }
                    return verb.getName().equals("queryDevice")
                            ? new Verbs.Limits(1, LIMIT, LIMIT, LIMIT, LIMIT, LIMIT, LIMIT, 16, 16)
                            : verb.getReturnType() == long.class ? (Object) 1L : (Object) 1;
                });
    }

    private static Gid ipv4(int host) {
        return new Gid(0, Gid.Type.ROCE_V2, 0, 0xffff_c000_0200L | host);
    }
}
