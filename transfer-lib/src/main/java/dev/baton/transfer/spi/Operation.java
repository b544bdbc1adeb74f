package dev.baton.transfer.spi;

import java.util.List;

/**
 * Copies between one local region and one of the peer's.
 *
 * @param ranges from 1 to {@link #MAX_RANGES}, none of them empty, in the caller's order
 */
public record Operation(
        Direction direction,
        Memory local,
        Registration registration,
        Memory remote,
        Attachment attachment,
        List<Range> ranges) {
    public static final int MAX_RANGES = 65_536;

    /** Seen from the initiator. */
    public enum Direction {
        WRITE,
        READ
    }

    /** Offsets count from the start of each region. A length may exceed 2 GiB. */
    public record Range(long localOffset, long remoteOffset, long length) {}
}
