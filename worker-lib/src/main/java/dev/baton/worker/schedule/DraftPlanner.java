package dev.baton.worker.schedule;

import dev.baton.worker.draft.Draft;
import java.time.Duration;
import java.util.ArrayList;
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
        boolean paced = false;
        int[] lengths = new int[offered.size()];
        int[] best = lengths.clone();
        double[] expected = new double[lengths.length];
        double bestGain = LEAST_GAIN;
        double tokensGain = 0;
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
            if (gain > bestGain && streamsNanos + cost.feared() <= gaps * gapNanos) {
                bestGain = gain;
                paced = streamsNanos + cost.feared() > gapNanos;
                best = lengths.clone();
            }
        }
        var drafts = new ArrayList<Draft>();
        for (int i = 0; i < best.length; i++) {
            drafts.add(offered.get(i).first(best[i]));
        }
        return plan.with(drafts, paced ? new Pacing(gaps, Duration.ofNanos((long) gapNanos)) : Pacing.NONE);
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
