package dev.baton.worker.schedule;

import dev.baton.worker.draft.Draft;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Objects;
import java.util.function.IntFunction;
import java.util.function.IntPredicate;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Chooses a batch: one token for every stream, and as many of the prompt tokens that the policy picks as its time
 * allows. Without prompts, that time may go to drafts. It changes nothing.
 */
final class BatchPlanner {
    /** Without streams. It is below every default timeout that waits for a batch, however large the model. */
    static final Duration LONGEST_BATCH = Duration.ofSeconds(4);

    /** The rest of a gap is for copying blocks, and for the prediction's error. */
    private static final double BATCH_PART_OF_GAP = 0.8;

    /** Where the streams alone take nearly the whole gap, prompts may still make a step this much longer. */
    private static final double LEAST_STRETCH = 1.5;

    /** llama.cpp's CPU kernels work in tiles of this many rows, and a part of a tile costs nearly as much. */
    private static final int TILE_ROWS = 64;

    private final BatchPolicy policy;
    private final SchedulerLimits limits;
    private final BatchCosts costs;
    private final DraftPlanner drafts;
    private final boolean inChunks;

    /** @param inChunks false if the model must have all of a prompt in one batch */
    BatchPlanner(BatchPolicy policy, SchedulerLimits limits, BatchCosts costs, DraftPlanner drafts, boolean inChunks) {
        this.inChunks = inChunks;
        this.policy = policy;
        this.limits = limits;
        this.costs = costs;
        this.drafts = drafts;
    }

    BatchPlan plan(List<GeneratingSequence> streams, List<Sequence> prompts, int threads, boolean afterLongBatch) {
        BatchPlan streamsAlone = BatchPlan.of(streams, List.of(), 0, threads);
        if (prompts.isEmpty()) {
            return withDrafts(streamsAlone);
        }
        double allowed = streams.isEmpty() ? (double) LONGEST_BATCH.toNanos() : allowedBeside(nanos(streamsAlone));
        return withPrompts(streams, prompts, threads, afterLongBatch, allowed);
    }

    /**
     * A batch that leaves the streams out, or null. Where one tenant's streams make every step longer than a gap, a smaller
     * tenant's first token would take several such steps. So its work goes between two of them, for up to a step's time.
     *
     * @param spentNanos what such batches have taken since the streams' last step
     */
    @Nullable
    BatchPlan between(List<GeneratingSequence> streams, List<Sequence> prompts, int threads, long spentNanos) {
        if (prompts.isEmpty() && streams.stream().allMatch(GeneratingSequence::hasAnswered)) {
            return null;
        }
        List<GeneratingSequence> answering =
                streams.stream().filter(GeneratingSequence::hasAnswered).toList();
        double step = nanos(BatchPlan.of(answering, List.of(), 0, threads));
        if (answering.isEmpty() || step < (double) limits.maxGap().toNanos() || spentNanos > LEAST_STRETCH * step) {
            return null;
        }
        Predicate<Sequence> small = FairShares.smallBeside(answering);
        List<GeneratingSequence> firstTokens = streams.stream()
                .filter(stream -> !stream.hasAnswered() && small.test(stream))
                .toList();
        if (!firstTokens.isEmpty()) {
            return BatchPlan.of(firstTokens, List.of(), 0, threads);
        }
        List<Sequence> theirs = prompts.stream().filter(small).toList();
        return theirs.isEmpty() || spentNanos > 0 ? null : withPrompts(List.of(), theirs, threads, false, step);
    }

    private BatchPlan withPrompts(
            List<GeneratingSequence> streams,
            List<Sequence> prompts,
            int threads,
            boolean afterLongBatch,
            double allowed) {
        var byId = new HashMap<Integer, Sequence>();
        var pending = new ArrayList<BatchPolicy.PendingPrompt>();
        for (Sequence prompt : prompts) {
            byId.put(prompt.id(), prompt);
            pending.add(new BatchPolicy.PendingPrompt(prompt.id(), prompt.unread(), prompt.dueAt));
        }
        IntFunction<BatchPlan> within = budget -> BatchPlan.of(
                streams,
                (inChunks ? policy.chunks(pending, budget, afterLongBatch) : whole(pending, budget))
                        .stream()
                                .map(chunk ->
                                        chunkOf(Objects.requireNonNull(byId.get(chunk.sequence())), chunk.tokens()))
                                .toList(),
                budget,
                threads);
        int most = streams.isEmpty() ? limits.chunkTokens() : limits.sharedChunkTokens();
        if (prompts.stream().anyMatch(Sequence::scores)) {
            most = Math.min(most, limits.scoredTokens());
        }
        int fitting = largestUpTo(most, budget -> nanos(within.apply(budget)) <= allowed);
        int overhang = (streams.size() + fitting) % TILE_ROWS;
        boolean trim = fitting > TILE_ROWS && (fitting < most || !streams.isEmpty());
        return within.apply(trim ? fitting - overhang : fitting);
    }

    private double allowedBeside(double streamsNanos) {
        return Math.max(BATCH_PART_OF_GAP * limits.maxGap().toNanos(), LEAST_STRETCH * streamsNanos);
    }

    /** Nobody's first token waits for drafts. */
    private BatchPlan withDrafts(BatchPlan plan) {
        List<Draft> offered =
                plan.streams().stream().map(GeneratingSequence::offeredDraft).toList();
        if (offered.stream().allMatch(draft -> draft.length() == 0)
                || !plan.streams().stream().allMatch(GeneratingSequence::hasAnswered)) {
            return plan;
        }
        return drafts.plan(plan, offered, this::allowedBeside);
    }

    private static BatchPlan.Chunk chunkOf(Sequence prompt, int most) {
        return new BatchPlan.Chunk(prompt, Math.min(leavingATile(most, prompt.unread()), prompt.kv.untilStop()));
    }

    /** Shortens a chunk that would leave less than a tile: deep in a sequence, so few rows can take three times as long. */
    static int leavingATile(int tokens, int unread) {
        int rest = unread - tokens;
        return rest > 0 && rest < TILE_ROWS && tokens >= 2 * TILE_ROWS ? tokens - TILE_ROWS : tokens;
    }

    /** The oldest prompt whatever its length, and those after it that fit. */
    private static List<BatchPolicy.Chunk> whole(List<BatchPolicy.PendingPrompt> prompts, int budget) {
        var chunks = new ArrayList<BatchPolicy.Chunk>();
        int room = budget;
        for (BatchPolicy.PendingPrompt prompt : prompts) {
            if (chunks.isEmpty() || prompt.missingTokens() <= room) {
                chunks.add(new BatchPolicy.Chunk(prompt.sequence(), prompt.missingTokens()));
                room -= prompt.missingTokens();
            }
        }
        return chunks;
    }

    /** At least 1, so that no prompt starves. */
    private static int largestUpTo(int most, IntPredicate fits) {
        int fitting = fits.test(most) ? most : 1;
        for (int failing = most; failing - fitting > 1; ) {
            int middle = (fitting + failing) / 2;
            if (fits.test(middle)) {
                fitting = middle;
            } else {
                failing = middle;
            }
        }
        return fitting;
    }

    private double nanos(BatchPlan plan) {
        return costs.nanos(plan.shape(), plan.threads());
    }
}
