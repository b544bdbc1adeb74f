package dev.baton.worker.schedule;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.IntFunction;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * What draft rows add to a batch of streams. That is far from linear: on a CPU, two rows can cost twice as much as one, and
 * sixteen hardly more than eight. So each size is timed by itself, up to a factor of two, against the same streams alone.
 */
final class DraftCosts {
    /** Then a size that seemed too slow is tried again. */
    private static final Duration REMEMBERED = Duration.ofSeconds(60);

    private static final double LEARNING_RATE = 0.5;

    /** Before any draft has been timed, its rows are hoped to cost this part of a stream's. */
    private static final double FIRST_HOPE = 0.5;

    private static final double MOST_STEPS_FOR_A_ROW = 2;

    /** Batches that cost about the same. The depth is the logarithm of the streams' mean length. */
    private record Situation(int threads, int streams, int depth) {
        static Situation of(BatchPlan plan) {
            int streams = plan.shape().streams();
            return new Situation(
                    plan.threads(), streams, level((int) (plan.shape().streamCells() / streams / 256)));
        }

        /** A few streams more or less change what a batch costs, but hardly what a row adds to it. */
        Situation roughly() {
            return new Situation(threads, level(streams), depth);
        }
    }

    private record Timing(int rows, double nanosPerRow, long at) {
        Timing then(Timing next) {
            return new Timing(next.rows, blend(nanosPerRow, next.nanosPerRow), next.at);
        }
    }

    /**
     * What some rows would add. The two differ for a size that has not been timed.
     *
     * @param hoped decides whether they are worth trying
     * @param feared decides whether they fit the gap
     */
    record Estimate(double hoped, double feared) {}

    /** The time of some streams alone, and what each number of draft rows would add. */
    record Prices(double streamsNanos, IntFunction<Estimate> added) {}

    private final LongSupplier clock;
    private final Map<Situation, Double> alone = new HashMap<>();
    /** Each by its {@link #size}. */
    private final Map<Situation, NavigableMap<Integer, Timing>> timings = new HashMap<>();

    DraftCosts(LongSupplier clock) {
        this.clock = clock;
    }

    /** Null until such streams have been timed alone. */
    @Nullable
    Prices beside(BatchPlan plan) {
        Situation situation = Situation.of(plan);
        Double streamsNanos = alone.get(situation);
        if (streamsNanos == null) {
            return null;
        }
        NavigableMap<Integer, Timing> known = timingsOf(situation);
        long now = clock.getAsLong();
        if (known.values().removeIf(timing -> now - timing.at() > REMEMBERED.toNanos())) {
            alone.remove(situation);
            return null;
        }
        return new Prices(streamsNanos, rows -> estimate(known, rows, streamsNanos / situation.streams()));
    }

    /** Takes in a batch that had no prompt. */
    void record(BatchPlan plan, long nanos) {
        Situation situation = Situation.of(plan);
        int rows = plan.draftRows();
        if (rows == 0) {
            // A batch is now and then held up, and never too quick.
            alone.merge(situation, Math.max(1.0, (double) nanos), (old, next) -> Math.min(next, blend(old, next)));
            return;
        }
        double streamsNanos = requireNonNull(alone.get(situation));
        double added = (double) nanos - streamsNanos;
        // Then one of the two batches was held up, and both are timed again.
        if (added < 0 || added > MOST_STEPS_FOR_A_ROW * rows * streamsNanos) {
            alone.remove(situation);
        } else {
            timingsOf(situation).merge(size(rows), new Timing(rows, added / rows, clock.getAsLong()), Timing::then);
        }
    }

    private NavigableMap<Integer, Timing> timingsOf(Situation situation) {
        return timings.computeIfAbsent(situation.roughly(), key -> new TreeMap<>());
    }

    private static Estimate estimate(NavigableMap<Integer, Timing> known, int rows, double nanosPerStream) {
        Map.Entry<Integer, Timing> smaller = known.floorEntry(size(rows));
        if (smaller == null) {
            double hoped = known.isEmpty()
                    ? FIRST_HOPE * nanosPerStream
                    : known.firstEntry().getValue().nanosPerRow();
            return new Estimate(rows * hoped, rows * nanosPerStream);
        }
        Timing timing = smaller.getValue();
        double linear = rows * timing.nanosPerRow();
        if (smaller.getKey() == size(rows)) {
            return new Estimate(linear, linear);
        }
        // A row costs less among many, so a larger size bounds the hope.
        Map.Entry<Integer, Timing> larger = known.higherEntry(size(rows));
        double hoped = larger == null
                ? linear * Math.sqrt((double) timing.rows() / rows)
                : Math.max(linear, rows * larger.getValue().nanosPerRow());
        // What a few rows add is mostly noise, so the stream's own row counts as one of them.
        double feared = rows * (timing.rows() * timing.nanosPerRow() + nanosPerStream) / (timing.rows() + 1);
        return new Estimate(hoped, Math.max(hoped, feared));
    }

    /** The longest draft is a size of its own, since with its stream's row it reaches a quicker kernel. */
    private static int size(int rows) {
        return level(rows + 1);
    }

    private static double blend(double old, double next) {
        return old + LEARNING_RATE * (next - old);
    }

    private static int level(int count) {
        return Integer.SIZE - Integer.numberOfLeadingZeros(count);
    }
}
