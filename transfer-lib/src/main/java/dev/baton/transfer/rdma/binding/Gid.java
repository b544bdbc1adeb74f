package dev.baton.transfer.rdma.binding;

/**
 * An entry of a port's address table. The address has the form of an IPv6 one.
 *
 * @param prefix its first eight bytes, big-endian
 * @param suffix its last eight
 */
public record Gid(int index, Type type, long prefix, long suffix) {
    /** Two ends talk only if their types are equal. */
    public enum Type {
        INFINIBAND,
        ROCE_V1,
        ROCE_V2
    }

    public boolean isIpv4() {
        return prefix == 0 && suffix >>> 32 == 0xffff;
    }

    /** In fe80::/10 or 169.254.0.0/16, which no router passes on. */
    public boolean isLinkLocal() {
        return isIpv4() ? (suffix >>> 16 & 0xffff) == 0xa9fe : prefix >>> 54 == 0x3fa;
    }

    public String address() {
        return isIpv4()
                ? "%d.%d.%d.%d".formatted(suffix >>> 24 & 255, suffix >>> 16 & 255, suffix >>> 8 & 255, suffix & 255)
                : "%016x%016x".formatted(prefix, suffix).replaceAll("(.{4})(?!$)", "$1:");
    }
}
