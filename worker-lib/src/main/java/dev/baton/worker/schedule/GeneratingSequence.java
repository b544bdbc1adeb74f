package dev.baton.worker.schedule;

import dev.baton.engine.context.Batch;
import dev.baton.protocol.CachedTokens;
import dev.baton.protocol.DecodeEvent;
import dev.baton.protocol.DecodeEvent.FinishReason;
import dev.baton.protocol.PromptSource;
import dev.baton.protocol.TokenChain;
import dev.baton.protocol.WorkerError;
import dev.baton.protocol.WorkerError.Code;
import dev.baton.worker.blocks.ArrivedBlock;
import dev.baton.worker.draft.Draft;
import dev.baton.worker.draft.Drafter;
import dev.baton.worker.kv.KvLedger;
import dev.baton.worker.kv.KvSequence;
import dev.baton.worker.metrics.WorkerMetrics;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One answer, on its way from an empty sequence to its last token. */
final class GeneratingSequence extends Sequence {
    private static final Logger log = LoggerFactory.getLogger(GeneratingSequence.class);

    /** KV is reserved this far past the prompt, and grows in steps of this size. */
    private static final int HEADROOM_TOKENS = 128;

    private final Task.Generate task;
    private final BlockReceiver receiver;
    private final CompletableFuture<TokenSource> sampler;
    private final List<DecodeEvent> unsent = new ArrayList<>();
    /** From the rows of the batch that has just run. */
    private final List<DecodeEvent.Token> sampled = new ArrayList<>();

    private boolean announced;
    private boolean answered;
    private boolean held;
    private boolean askedToMove;
    private CachedTokens cachedTokens = CachedTokens.NONE;
    private int computedTokens;
    private long computedAt;
    private @Nullable Drafter drafter;
    private Draft draft = Draft.NONE;
    private @Nullable PromptScorer scorer;
    private volatile @Nullable Refusal refusal;

    GeneratingSequence(
            Task.Generate task,
            KvSequence kv,
            Restorer restorer,
            long dueAt,
            WorkerMetrics metrics,
            LongSupplier clock) {
        super(kv, restorer, dueAt, metrics, clock);
        this.task = task;
        this.receiver = new BlockReceiver(task, kv, metrics, clock);
        this.sampler = task.sampler().get();
    }

    /** How many tokens of KV the task should have reserved at its present length. */
    static int reservationFor(Task.Generate task) {
        return Math.min(task.chain().length() + HEADROOM_TOKENS, task.finalLength());
    }

    @Override
    Task.Generate task() {
        return task;
    }

    boolean isGenerating() {
        return source == Source.NONE;
    }

    /** It gets a row in the next batch. */
    boolean wantsToken() {
        return isGenerating() && !held && !isStalled();
    }

    int tokensLeft() {
        return task.finalLength() - task.chain().length();
    }

    @Override
    boolean scores() {
        return scorer != null;
    }

    @Override
    boolean wantsChunk() {
        return super.wantsChunk() && !(scores() && isStalled());
    }

    @Override
    boolean isFinished() {
        return refusal != null || (isGenerating() && tokensLeft() == 0);
    }

    @Override
    boolean isPrepared() {
        return sampler.isDone() && !sampler.isCompletedExceptionally();
    }

    /** Why it can have no sampler, or null while it can. */
    @Nullable
    WorkerError samplerFailure() {
        if (!sampler.isCompletedExceptionally()) {
            return null;
        }
        Throwable cause = sampler.handle((unused, failure) -> failure).join();
        if (cause instanceof Refusal refused) {
            return refused.error();
        }
        log.error("Could not make a sampler", cause);
        return new WorkerError(Code.INTERNAL, "The sampler could not be made: " + cause);
    }

    void askToMove() {
        if (isGenerating() && !askedToMove) {
            askedToMove = true;
            task.outbox().send(new DecodeEvent.MoveWanted());
        }
    }

    void hold(boolean hold) {
        if (isGenerating() && hold != held) {
            held = hold;
            if (hold) {
                flush();
                task.outbox().send(new DecodeEvent.Held());
            }
        }
    }

    /** It stands still, with the KV of exactly these tokens. */
    boolean isHeldAt(TokenChain other) {
        int length = task.chain().length();
        return held
                && !kv.isClosed()
                && other.length() == length
                && other.hashUpTo(length).equals(task.chain().hashUpTo(length));
    }

    boolean hasWaitedForBlocks(Duration timeout) {
        return source == Source.BLOCKS && clock.getAsLong() - receiver.progressAt() > timeout.toNanos();
    }

    /** Whether no batch has had a part of its prompt for that long, though it computes the prompt itself. */
    boolean hasWaitedForItsTurn(Duration timeout) {
        return wantsChunk() && clock.getAsLong() - computedAt > timeout.toNanos();
    }

    /** Makes sure of a position for the next token; false when the cache has none free. */
    boolean reserveNextToken() {
        KvLedger.Reservation reservation = kv.reservation();
        return reservation.tokens() >= task.chain().length()
                || reservation.grow(reservationFor(task) - reservation.tokens());
    }

    @Override
    void onRestored(CachedTokens restored) {
        cachedTokens = restored;
        boolean local =
                announced || (task.source() == PromptSource.LOCAL && kv.filled() >= task.expectedCachedTokens());
        if (!announced) {
            announce();
        }
        if (kv.missing() == 0) {
            onPromptWhole();
        } else if (local) {
            source = Source.COMPUTING;
            computedAt = clock.getAsLong();
        } else {
            source = Source.BLOCKS;
            receiver.invite();
        }
    }

    private void announce() {
        announced = true;
        metrics.cacheLookedUp(kv.filled(), kv.missing() + 1);
        task.outbox().send(new DecodeEvent.Admitted(kv.filled(), task.ticket().id()));
        Integer scoreFrom = task.scoreFrom();
        if (scoreFrom != null) {
            scorer = new PromptScorer(task, scoreFrom, sampler.join());
        }
    }

    void switchSource(PromptSource next) {
        if (source != Source.BLOCKS) {
            return;
        }
        if (next == PromptSource.LOCAL) {
            receiver.closeEpoch();
            // Others with the same prefix may have lost the same sender.
            restoreAgain();
        } else {
            receiver.invite();
        }
    }

    /** True if the block was imported. */
    boolean offer(ArrivedBlock block) {
        boolean imported = receiver.offer(block);
        if (imported) {
            reportProgress();
        }
        return imported;
    }

    @Override
    void onComputed(int tokens) {
        if (refusal != null) {
            fail(refusal.error());
            return;
        }
        if (scorer != null) {
            scorer.emit();
        }
        computedTokens += tokens;
        computedAt = clock.getAsLong();
        reportProgress();
    }

    private void reportProgress() {
        if (kv.missing() == 0) {
            onPromptWhole();
        } else if (task.outbox().hasRoom()) {
            task.outbox().send(new DecodeEvent.Progress(kv.filled()));
        }
    }

    private void onPromptWhole() {
        source = Source.NONE;
        receiver.closeEpoch();
        metrics.prefilled(clock.getAsLong() - admittedAt);
        task.outbox().send(receiver.summary(cachedTokens, computedTokens));
        if (tokensLeft() == 0) {
            task.outbox().finish(new DecodeEvent.Finished(FinishReason.LENGTH));
        }
    }

    boolean hasAnswered() {
        return answered;
    }

    /** Has its drafter guess at what follows, as far as the answer may go and the KV has room. */
    void offerDraft(Drafter.Source drafters) {
        if (!answered) {
            return;
        }
        if (drafter == null) {
            drafter = drafters.of(task.chain());
        }
        draft = drafter.propose(Math.min(DraftPlanner.LONGEST_DRAFT, tokensLeft() - 1));
        KvLedger.Reservation reservation = kv.reservation();
        if (reservation.tokens() < task.chain().length() + draft.length()) {
            reservation.grow(reservationFor(task) - reservation.tokens());
            draft = draft.first(
                    Math.min(draft.length(), reservation.tokens() - task.chain().length()));
        }
    }

    Draft offeredDraft() {
        return draft;
    }

    /**
     * Adds its rows to a batch, and returns the job that samples them for {@link #emitTokens}. Other sequences may sample at
     * the same time. A row is sampled only if the draft was right up to it, so the sampler never has to take a token back.
     */
    Runnable addTo(Batch batch, Draft checked) {
        int firstRow = batch.size();
        draft = checked;
        kv.addTo(batch, 1, true);
        kv.addDraftTo(batch, checked.tokens());
        return refusable(() -> {
            for (int i = 0; ; i++) {
                DecodeEvent.Token token = sampler.join().next(firstRow + i);
                sampled.add(token);
                if (i == checked.length() || token.id() != checked.tokens()[i] || token.endsGeneration()) {
                    return;
                }
            }
        });
    }

    @Override
    List<Runnable> scoringJobs(int firstRow, int tokens) {
        return scorer == null
                ? List.of()
                : scorer.jobs(firstRow, kv.filled(), tokens).stream()
                        .map(this::refusable)
                        .toList();
    }

    private Runnable refusable(Runnable job) {
        return () -> {
            try {
                job.run();
            } catch (Refusal e) {
                refusal = e;
            }
        };
    }

    /**
     * Takes the sampled tokens, and ends the stream if nothing can follow. True while the answer goes on. Only the first
     * and the last token leave without a {@link #flush}.
     */
    boolean emitTokens() {
        if (refusal != null) {
            unsent.addAll(sampled);
            fail(refusal.error());
            return false;
        }
        DecodeEvent.Token token = sampled.get(sampled.size() - 1);
        if (draft.length() > 0) {
            int accepted = sampled.size() - 1;
            kv.keepOfDraft(accepted);
            metrics.drafted(draft.length(), accepted);
            unsent.add(new DecodeEvent.Drafted(draft.length(), accepted));
        }
        sampled.forEach(each -> task.chain().append(each.id()));
        unsent.addAll(sampled);
        sampled.clear();
        boolean ends = token.endsGeneration() || task.chain().length() == task.finalLength();
        if (ends || !answered) {
            answered = true;
            flush();
        }
        if (ends) {
            task.outbox()
                    .finish(new DecodeEvent.Finished(token.endsGeneration() ? FinishReason.STOP : FinishReason.LENGTH));
            kv.cacheEnd();
        }
        return !ends;
    }

    /** The tokens that it can send one by one while the next batch runs. */
    int tokensInHand() {
        int count = 0;
        while (count < unsent.size() && unsent.get(unsent.size() - 1 - count) instanceof DecodeEvent.Token) {
            count++;
        }
        return count;
    }

    void flush() {
        flush(Pacing.NONE);
    }

    void flush(Pacing pacing) {
        int atOnce = unsent.size() - (pacing.gaps() - 1);
        unsent.subList(0, atOnce).forEach(task.outbox()::send);
        for (int gap = 1; gap < pacing.gaps(); gap++) {
            task.outbox().sendAfter(unsent.get(atOnce + gap - 1), pacing.gap().multipliedBy(gap));
        }
        unsent.clear();
    }

    @Override
    void fail(WorkerError error) {
        flush();
        super.fail(error);
    }

    @Override
    void close() {
        super.close();
        if (!sampler.cancel(false) && isPrepared()) {
            sampler.join().close();
        }
    }
}
