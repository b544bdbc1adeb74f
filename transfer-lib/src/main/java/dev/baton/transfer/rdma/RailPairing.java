package dev.baton.transfer.rdma;

import dev.baton.transfer.rdma.binding.Gid;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/** Chooses the target's port for each lane of one offer. */
final class RailPairing {
    private final List<Gid> own;
    private final int[] lanes;

    RailPairing(List<Gid> own) {
        this.own = own;
        lanes = new int[own.size()];
    }

    /**
     * A position in the list of ports, if any speaks the peer's protocol. One in the peer's subnet comes first, since
     * rails are often separate networks; then the least used, which pairs like machines port for port.
     */
    Optional<Integer> next(Gid peer) {
        Optional<Integer> best = IntStream.range(0, own.size())
                .filter(i -> own.get(i).type() == peer.type() && own.get(i).isIpv4() == peer.isIpv4())
                .boxed()
                .min(Comparator.comparing((Integer i) -> !sameSubnet(own.get(i), peer))
                        .thenComparingInt(i -> lanes[i])
                        .thenComparingInt(i -> i));
        best.ifPresent(i -> lanes[i]++);
        return best;
    }

    /** A GID carries no netmask, so this guesses /24 and /64. A wrong guess only changes which port is tried. */
    private static boolean sameSubnet(Gid a, Gid b) {
        return a.isIpv4() ? a.suffix() >>> 8 == b.suffix() >>> 8 : a.prefix() == b.prefix();
    }
}
