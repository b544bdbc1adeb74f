package dev.baton.transfer.rdma;

import dev.baton.transfer.rdma.binding.Gid;
import java.io.IOException;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.nio.ByteBuffer;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Picks the address that a port uses. The first in its table is often link-local, and so reaches no other subnet. On a
 * NIC that containers share, the table also lists the addresses of the host and of the other containers.
 */
final class GidChoice {
    private GidChoice() {}

    /** @param own the addresses of this network namespace */
    static Optional<Gid> choose(List<Gid> table, OptionalInt index, Set<InetAddress> own) {
        return table.stream()
                .filter(gid -> index.isEmpty() || gid.index() == index.getAsInt())
                .min(Comparator.comparing((Gid gid) -> gid.type() != Gid.Type.ROCE_V2)
                        .thenComparing(Gid::isLinkLocal)
                        .thenComparing(gid -> !isAmong(own, gid))
                        .thenComparing(gid -> !gid.isIpv4())
                        .thenComparingInt(Gid::index));
    }

    /** Empty if they cannot be listed, which leaves the rest of the ranking. */
    static Set<InetAddress> ownAddresses() {
        try {
            return NetworkInterface.networkInterfaces()
                    .flatMap(NetworkInterface::inetAddresses)
                    .collect(Collectors.toSet());
        } catch (IOException e) {
            return Set.of();
        }
    }

    private static boolean isAmong(Set<InetAddress> addresses, Gid gid) {
        ByteBuffer bytes =
                ByteBuffer.allocate(2 * Long.BYTES).putLong(gid.prefix()).putLong(gid.suffix());
        try {
            // This turns the mapped form of an IPv4 address back into that address.
            return addresses.contains(InetAddress.getByAddress(bytes.array()));
        } catch (IOException e) {
            throw new IllegalStateException("Any 16 bytes are an address", e);
        }
    }
}
