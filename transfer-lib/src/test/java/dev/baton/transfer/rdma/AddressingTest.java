package dev.baton.transfer.rdma;

import static dev.baton.transfer.rdma.binding.Gid.Type.INFINIBAND;
import static dev.baton.transfer.rdma.binding.Gid.Type.ROCE_V1;
import static dev.baton.transfer.rdma.binding.Gid.Type.ROCE_V2;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.baton.transfer.rdma.binding.Gid;
import dev.baton.transfer.rdma.binding.Verbs.Device;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalInt;
import java.util.Set;
import org.junit.jupiter.api.Test;

class AddressingTest {
    private static final long LINK_LOCAL = 0xfe80L << 48;
    private static final long GLOBAL = 0x20010db8L << 32;
    private static final List<Gid> TABLE = List.of(
            new Gid(0, ROCE_V1, LINK_LOCAL, 1),
            new Gid(1, ROCE_V2, LINK_LOCAL, 1),
            ipv4(2, ROCE_V1, 0xc0000201L),
            new Gid(3, ROCE_V2, GLOBAL, 1),
            ipv4(4, ROCE_V2, 0xa9fe0001L),
            ipv4(5, ROCE_V2, 0xc0000201L));

    @Test
    void gidsRankByRoceV2ThenRoutabilityThenIpv4() {
        var left = new ArrayList<>(TABLE);
        var order = new ArrayList<Integer>();
        while (!left.isEmpty()) {
            Gid best = GidChoice.choose(left, OptionalInt.empty(), Set.of()).orElseThrow();
            left.remove(best);
            order.add(best.index());
        }
        assertThat(order).containsExactly(5, 3, 4, 1, 2, 0);
    }

    @Test
    void onASharedNicTheAddressOfThisNetworkNamespaceComesBeforeTheHosts() {
        Gid loopback = ipv4(7, ROCE_V2, 0x7f000001L);
        var shared = List.of(ipv4(3, ROCE_V2, 0xcb007100L), loopback);

        assertThat(GidChoice.choose(shared, OptionalInt.empty(), GidChoice.ownAddresses()))
                .contains(loopback);
    }

    @Test
    void aConfiguredGidIndexIsTakenOrNothingIs() {
        assertThat(GidChoice.choose(TABLE, OptionalInt.of(0), Set.of())).contains(TABLE.get(0));
        assertThat(GidChoice.choose(TABLE, OptionalInt.of(9), Set.of())).isEmpty();
    }

    @Test
    void gidsPrintAsAddresses() {
        assertThat(TABLE.get(5).address()).isEqualTo("192.0.2.1");
        assertThat(TABLE.get(3).address()).isEqualTo("2001:0db8:0000:0000:0000:0000:0000:0001");
    }

    @Test
    void aLaneGoesToThePortInItsOwnSubnet() {
        var pairing = new RailPairing(List.of(ipv4(0, ROCE_V2, 0xc0000201L), ipv4(0, ROCE_V2, 0xc6336401L)));
        assertThat(pairing.next(ipv4(0, ROCE_V2, 0xc6336402L))).contains(1);
        assertThat(pairing.next(ipv4(0, ROCE_V2, 0xc6336402L))).contains(1);
        assertThat(pairing.next(ipv4(0, ROCE_V2, 0xc0000202L))).contains(0);
    }

    @Test
    void lanesFromOnePortSpreadOverAFlatNetwork() {
        var pairing = new RailPairing(List.of(ipv4(0, ROCE_V2, 0xc0000201L), ipv4(0, ROCE_V2, 0xc0000202L)));
        Gid peer = ipv4(0, ROCE_V2, 0xc0000203L);
        assertThat(List.of(pairing.next(peer).orElseThrow(), pairing.next(peer).orElseThrow()))
                .containsExactly(0, 1);
    }

    @Test
    void differentFabricsAreNeverPaired() {
        var pairing = new RailPairing(List.of(TABLE.get(5)));
        assertThat(pairing.next(new Gid(0, INFINIBAND, LINK_LOCAL, 1))).isEmpty();
        assertThat(pairing.next(TABLE.get(2))).isEmpty();
        assertThat(pairing.next(TABLE.get(3))).isEmpty();
    }

    @Test
    void theDeviceFilterIncludesOrExcludesWholeNames() {
        assertThat(filtered()).containsExactly("mlx5_1", "mlx5_10", "mlx5_2");
        assertThat(filtered("mlx5_1", "absent")).containsExactly("mlx5_1");
        assertThat(filtered("^mlx5_1", "mlx5_2")).containsExactly("mlx5_10");
        assertThatThrownBy(() -> filtered("none")).hasMessageContainingAll("'none'", "mlx5_2", "MORI_RDMA_DEVICES");
    }

    private static List<String> filtered(String... filter) {
        var devices = List.of(new Device("mlx5_2", true), new Device("mlx5_1", true), new Device("mlx5_10", true));
        return Nics.wanted(devices, List.of(filter)).stream().map(Device::name).toList();
    }

    private static Gid ipv4(int index, Gid.Type type, long address) {
        return new Gid(index, type, 0, 0xffffL << 32 | address);
    }
}
