package dev.baton.transfer.rdma;

import dev.baton.transfer.rdma.binding.Gid;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;

/** Picks the address that a port uses. The first in its table is often link-local, and so reaches no other subnet. */
final class GidChoice {
    private static final Comparator<Gid> BEST_FIRST = Comparator.comparing((Gid gid) -> gid.type() != Gid.Type.ROCE_V2)
            .thenComparing(Gid::isLinkLocal)
            .thenComparing(gid -> !gid.isIpv4())
            .thenComparingInt(Gid::index);

    private GidChoice() {}

    static Optional<Gid> choose(List<Gid> table, OptionalInt index) {
        return table.stream()
                .filter(gid -> index.isEmpty() || gid.index() == index.getAsInt())
                .min(BEST_FIRST);
    }
}
