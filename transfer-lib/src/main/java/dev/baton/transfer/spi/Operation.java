package dev.baton.transfer.spi;

import java.util.ArrayList;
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

    /** The same bytes in fewer copies: a range that continues the one before it on both sides is joined to it. */
    public List<Range> mergedRanges() {
        var merged = new ArrayList<Range>();
        Range run = ranges.get(0);
        for (Range next : ranges.subList(1, ranges.size())) {
            if (next.localOffset == run.localOffset + run.length
                    && next.remoteOffset == run.remoteOffset + run.length) {
                run = new Range(run.localOffset, run.remoteOffset, run.length + next.length);
            } else {
                merged.add(run);
                run = next;
            }
        }
        merged.add(run);
        return merged;
    }

    /** Seen from the initiator. */
    public enum Direction {
        WRITE,
        READ
    }

    /** Offsets count from the start of each region. A length may exceed 2 GiB. */
    public record Range(long localOffset, long remoteOffset, long length) {}
}
