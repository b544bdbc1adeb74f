package dev.baton.worker.schedule;

import dev.baton.worker.draft.Draft;
import java.util.List;

/**
 * The next batch, as a value.
 *
 * @param drafts one for each stream, or none at all
 * @param shape without the drafts
 * @param budget the most prompt tokens that it could have had
 */
record BatchPlan(
        List<GeneratingSequence> streams,
        List<Draft> drafts,
        Pacing pacing,
        List<Chunk> chunks,
        int budget,
        int threads,
        BatchCosts.Shape shape) {
    /** The next tokens of one prompt. */
    record Chunk(Sequence sequence, int tokens) {}

    static BatchPlan of(List<GeneratingSequence> streams, List<Chunk> chunks, int budget, int threads) {
        long streamCells = 0;
        for (GeneratingSequence stream : streams) {
            streamCells += stream.kv.filled();
        }
        int promptTokens = 0;
        long promptCells = 0;
        int scoredTokens = 0;
        for (Chunk chunk : chunks) {
            promptTokens += chunk.tokens();
            scoredTokens += chunk.sequence().scores() ? chunk.tokens() : 0;
            promptCells += (long) chunk.tokens() * (chunk.sequence().kv.filled() + chunk.tokens() / 2);
        }
        return new BatchPlan(
                streams,
                List.of(),
                Pacing.NONE,
                chunks,
                budget,
                threads,
                new BatchCosts.Shape(streams.size(), streamCells, promptTokens, promptCells, scoredTokens));
    }

    BatchPlan with(List<Draft> chosen, Pacing paced) {
        return new BatchPlan(streams, chosen, paced, chunks, budget, threads, shape);
    }

    Draft draftOf(int stream) {
        return drafts.isEmpty() ? Draft.NONE : drafts.get(stream);
    }

    int draftRows() {
        return drafts.stream().mapToInt(Draft::length).sum();
    }
}
