package dev.baton.worker.schedule;

import dev.baton.worker.draft.Draft;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.DoubleUnaryOperator;

/**
 * Chooses how much of each stream's draft a batch checks. A longer batch slows every stream, and only those with drafts
 * gain. So it maximizes the product of the streams' speeds: one may go twice as fast where another goes half as fast.
 */
final class DraftPlanner {
    /** With its own row, a lone stream then fills one of llama.cpp's tiles. */
    static final int LONGEST_DRAFT = 63;

    /** The costs and chances are estimates, so a smaller gain may be none. */
    private static final double LEAST_GAIN = Math.log(1.05);

    private static final double WORTH_A_RUN_UP = Math.log(1.5);

    /** A length for each stream's draft, with the logarithm of their gain and the longest that the batch should take. */
    private record Option(List<Integer> lengths, double gain, double nanos) {}

    private final DraftCosts costs;
    private final int maxRows;

    DraftPlanner(DraftCosts costs, SchedulerLimits limits) {
        this.costs = costs;
        this.maxRows = Math.min(limits.sharedChunkTokens(), limits.scoredTokens());
    }

    /**
     * Adds the start of each offered draft to a batch of streams.
     *
     * @param allowedNanos the longest that a reader may wait, given the time of the streams alone
     */
    BatchPlan plan(BatchPlan plan, List<Draft> offered, DoubleUnaryOperator allowedNanos) {
        DraftCosts.Prices prices = costs.beside(plan);
        if (prices == null) {
            return plan;
        }
        double streamsNanos = prices.streamsNanos();
        double gapNanos = allowedNanos.applyAsDouble(streamsNanos);
        int gaps = Pacing.MOST_GAPS;
        for (GeneratingSequence stream : plan.streams()) {
            gaps = Math.min(gaps, Math.max(1, stream.tokensInHand()));
        }
        int[] lengths = new int[offered.size()];
        double[] expected = new double[lengths.length];
        double tokensGain = 0;
        Option best = null;
        Option longest = null;
        boolean longerWouldPay = false;
        for (int rows = 1; rows <= maxRows; rows++) {
            int next = likeliest(offered, lengths, expected);
            if (next < 0) {
                break;
            }
            double chance = offered.get(next).chances()[lengths[next]++];
            tokensGain += Math.log1p(chance / (1 + expected[next]));
            expected[next] += chance;
            DraftCosts.Estimate cost = prices.added().apply(rows);
            double gain = tokensGain - lengths.length * Math.log1p(cost.hoped() / streamsNanos);
            // One row is always allowed, or a model whose step takes most of a gap could never begin.
            if (rows == 1 || streamsNanos + cost.feared() <= gaps * gapNanos) {
                longest = new Option(Arrays.stream(lengths).boxed().toList(), gain, streamsNanos + cost.feared());
                best = gain > (best == null ? LEAST_GAIN : best.gain()) ? longest : best;
            } else if (streamsNanos + cost.hoped() <= Pacing.MOST_GAPS * gapNanos) {
                longerWouldPay |= gain > WORTH_A_RUN_UP;
            }
        }
        // A draft that gains nothing itself may yield the tokens behind which a longer one can be checked.
        boolean runUp = longerWouldPay && longest != null && !longest.lengths().contains(0);
        Option chosen = best == null && runUp ? longest : best;
        if (chosen == null) {
            return plan;
        }
        var drafts = new ArrayList<Draft>();
        for (int i = 0; i < lengths.length; i++) {
            drafts.add(offered.get(i).first(chosen.lengths().get(i)));
        }
        return plan.with(
                drafts, chosen.nanos() > gapNanos ? new Pacing(gaps, Duration.ofNanos((long) gapNanos)) : Pacing.NONE);
    }

    /** The stream that one more row would speed up by the largest factor, or -1. */
    private static int likeliest(List<Draft> offered, int[] lengths, double[] expected) {
        int found = -1;
        double most = 0;
        for (int i = 0; i < lengths.length; i++) {
            Draft draft = offered.get(i);
            double gain = lengths[i] < draft.length() ? draft.chances()[lengths[i]] / (1 + expected[i]) : 0;
            if (gain > most) {
                found = i;
                most = gain;
            }
        }
        return found;
    }
}
