package dev.baton.frontend.cluster;

import dev.baton.protocol.BlockHash;
import dev.baton.protocol.CacheReport;
import dev.baton.protocol.WorkerStatus;
import io.netty.util.collection.LongObjectHashMap;
import io.netty.util.collection.LongObjectMap;
import java.util.List;

/**
 * The blocks that one worker holds, in any tier: those that it has reported, and those that this frontend has just seen
 * it compute. A wrong entry costs only time, so half of a hash names a block. Thread-safe.
 */
public final class CacheIndex {
    /** About 24 MiB of heap. A worker's default tiers hold half as many. */
    private static final int MOST_REPORTED = 1 << 20;

    private static final int MOST_ASSUMED = 1 << 15;

    private static final int MOST_UNREPORTED = 1 << 17;

    private final int mostAssumed;
    private final boolean getsReports;
    private LongObjectMap<Boolean> reported = new LongObjectHashMap<>();
    // The report that is on its way may be older than an assumption, so each lasts until the end of the one after.
    private LongObjectMap<Boolean> assumed = new LongObjectHashMap<>();
    private LongObjectMap<Boolean> assumedBefore = new LongObjectHashMap<>();
    private CacheReport.Cursor cursor = CacheReport.Cursor.START;
    private long version;

    CacheIndex() {
        this(MOST_ASSUMED, true);
    }

    private CacheIndex(int mostAssumed, boolean getsReports) {
        this.mostAssumed = mostAssumed;
        this.getsReports = getsReports;
    }

    /** For a worker that reports nothing: it is taken to hold what it saw last, between half its capacity and all of it. */
    static CacheIndex unreported(WorkerStatus status) {
        long blockBytes = status.kvBytesPerToken() * status.cache().layout().blockTokens();
        return new CacheIndex((int) Math.min(MOST_UNREPORTED, status.cache().memoryCapacity() / blockBytes), false);
    }

    public synchronized boolean has(BlockHash block) {
        long name = block.high();
        return reported.containsKey(name) || assumed.containsKey(name) || assumedBefore.containsKey(name);
    }

    /** Changes whenever {@link #has} may have. */
    public synchronized long version() {
        return version;
    }

    /** Counts these blocks as held until the worker has had time to report them. */
    public synchronized void assume(List<BlockHash> blocks) {
        if (!getsReports && assumed.size() > mostAssumed / 2) {
            age();
        }
        for (BlockHash block : blocks) {
            if (assumed.size() < mostAssumed) {
                assumed.put(block.high(), Boolean.TRUE);
            }
        }
        version++;
    }

    public synchronized void update(CacheReport report) {
        if (report.restart()) {
            reported = new LongObjectHashMap<>();
        }
        for (long name : report.gone()) {
            reported.remove(name);
        }
        for (long name : report.held()) {
            if (reported.size() < MOST_REPORTED) {
                reported.put(name, Boolean.TRUE);
            }
        }
        if (!report.more()) {
            age();
        }
        cursor = report.next();
        version++;
    }

    private void age() {
        assumedBefore = assumed;
        assumed = new LongObjectHashMap<>();
    }

    synchronized CacheReport.Cursor cursor() {
        return cursor;
    }

    synchronized int reportedBlocks() {
        return reported.size();
    }
}
