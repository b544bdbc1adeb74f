package dev.baton.worker.schedule;

import dev.baton.engine.context.Batch;
import dev.baton.protocol.Hold;
import dev.baton.protocol.SwitchSource;
import dev.baton.protocol.WorkerError;
import dev.baton.protocol.WorkerStatus;
import dev.baton.worker.blocks.ArrivedBlock;
import dev.baton.worker.cores.Cores;
import dev.baton.worker.cores.Demand;
import dev.baton.worker.draft.Drafter;
import dev.baton.worker.kv.KvStore;
import dev.baton.worker.metrics.WorkerMetrics;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import java.util.function.Supplier;

/**
 * The work of one llama context, in either role. Each step admits, copies blocks, and then plans a batch, executes it
 * and records the result. Only the engine thread calls it, but for {@link #usage}, and no method waits for a peer.
 */
public final class Scheduler {
    /** What a step came to. */
    public enum Outcome {
        WORKED,
        /** It has a batch to run, and a neighbour's batch has the cores. */
        WAITING_FOR_CORES,
        IDLE
    }

    /**
     * What the batches take and yield.
     *
     * @param threads those of the latest batch, until a step runs none
     * @param promptTokens all that the finished batches have computed
     */
    public record Usage(int threads, long promptTokens) {}

    /** Sets deadlines until the first prompt has been timed. */
    private static final double ASSUMED_TOKENS_PER_SECOND = 1000;

    /** Answers with no more tokens left than this are about to finish. */
    private static final int BRIEF_TOKENS = 4;

    private final KvStore store;
    private final Goal ownGoal;
    private final Cores cores;
    private final Supplier<Map<String, Double>> linkSpeeds;
    private final LongSupplier clock;
    private final Turns turns;
    private final Admission admission;
    private final BlockTraffic traffic;
    private final BatchCosts costs;
    private final DraftCosts draftCosts;
    private final Drafter.Source drafters;
    private final BatchPlanner planner;
    private final Batch batch;
    private final long burstNanos;

    private volatile Runnable wake = () -> {};
    private volatile Usage usage = new Usage(0, 0);
    private long flushedAt;
    /** The time of the batches that have left the streams out since their last step. */
    private long sinceStreams;

    private boolean afterLongBatch;
    private boolean draining;

    /** @param weightBytes the model's size, from which the first batch's time is guessed */
    public Scheduler(
            KvStore store,
            long weightBytes,
            BatchPolicy policy,
            SchedulerLimits limits,
            Drafter.Source drafters,
            Cores cores,
            Supplier<Map<String, Double>> linkSpeeds,
            WorkerMetrics metrics,
            LongSupplier clock) {
        this.store = store;
        this.ownGoal = policy.ownGoal();
        this.cores = cores;
        this.linkSpeeds = linkSpeeds;
        this.clock = clock;
        this.turns = new Turns(clock);
        this.admission = new Admission(store, ownGoal, turns, limits, () -> wake.run(), metrics, clock);
        this.traffic = new BlockTraffic(admission, limits.creditTimeout(), metrics, clock);
        this.costs = new BatchCosts(weightBytes);
        this.draftCosts = new DraftCosts(clock);
        this.drafters = store.context().canTruncate() ? drafters : Drafter.Source.OFF;
        this.planner = new BatchPlanner(
                policy,
                limits,
                costs,
                new DraftPlanner(draftCosts, limits),
                store.context().readsInChunks());
        this.batch = new Batch(store.context().maxBatch());
        this.burstNanos = limits.burstInterval().toNanos();
        this.flushedAt = clock.getAsLong();
    }

    /** That runs, on any thread, when a block has come from disk and another step is due. */
    void wakeWith(Runnable waker) {
        wake = waker;
    }

    public void submit(Task task) {
        double speed = costs.promptTokensPerSecond(cores.ownShare());
        admission.add(task, speed > 0 ? speed : ASSUMED_TOKENS_PER_SECOND);
    }

    /** Sends the blocks that a held stream has, with nothing to compute and no admission. */
    public void move(Task.Send task, long heldTicket) {
        traffic.move(task, heldTicket);
    }

    /** Ends every task of that one's stream. Harmless for a task that has ended. */
    public void cancel(Task task) {
        admission.cancel(task);
        traffic.cancel(task);
    }

    public void hold(Hold call) {
        GeneratingSequence answer = admission.find(call.ticket());
        if (answer != null) {
            answer.hold(call.held());
        }
    }

    public void switchSource(SwitchSource call) {
        GeneratingSequence answer = admission.find(call.ticket());
        if (answer != null) {
            answer.switchSource(call.source());
        }
    }

    public void receive(ArrivedBlock block) {
        traffic.receive(block);
    }

    /** Runs at most one batch, and tells {@code onLoad} how things stand before it. */
    public Outcome step(Consumer<WorkerStatus.Load> onLoad) {
        admission.update(afterLongBatch);
        int allowance = blockAllowance(streams());
        boolean tookIn = traffic.takeIn(allowance);
        admission.releaseFinished();
        boolean sent = traffic.sendOut(allowance);
        if (draining || (ownGoal == Goal.SEND && admission.has(Goal.SEND))) {
            admission.running(GeneratingSequence.class).forEach(GeneratingSequence::askToMove);
        }
        onLoad.accept(load());
        List<GeneratingSequence> streams = streams();
        // Sending may have made room, so admit again before a long batch.
        Outcome outcome = sent && streams.isEmpty() ? Outcome.WORKED : runBatch(streams);
        // After the tokens and blocks have gone out, so that nobody waits for the copies.
        admission.running(Sequence.class).forEach(sequence -> sequence.kv.cacheFullBlocks());
        return tookIn || sent ? Outcome.WORKED : outcome;
    }

    private Outcome runBatch(List<GeneratingSequence> streams) {
        List<Sequence> prompts = admission.running(Sequence.class);
        prompts.removeIf(sequence -> !sequence.wantsChunk());
        Demand demand = demand(streams, prompts);
        int threads = cores.take(demand);
        usage = new Usage(threads, usage.promptTokens());
        if (threads == 0) {
            flushTokensBefore(burstNanos);
            return demand == Demand.NONE ? Outcome.IDLE : Outcome.WAITING_FOR_CORES;
        }
        try {
            List<Sequence> due = turns.due(prompts);
            BatchPlan between = planner.between(streams, due, threads, sinceStreams);
            BatchPlan plan = between != null ? between : withStreams(streams, due, threads);
            if (plan.draftRows() > 0) {
                plan.streams().forEach(stream -> stream.flush(plan.pacing()));
            }
            flushTokensBefore(plan.draftRows() > 0 ? burstNanos : (long) costs.nanos(plan.shape(), threads));
            long nanos = execute(plan);
            sinceStreams = between == null ? 0 : sinceStreams + Math.max(1, nanos);
            record(plan, nanos);
        } finally {
            cores.giveBack();
        }
        return Outcome.WORKED;
    }

    private BatchPlan withStreams(List<GeneratingSequence> streams, List<Sequence> due, int threads) {
        // The streams have waited enough if a batch has gone between.
        List<Sequence> prompts = sinceStreams > 0 && !streams.isEmpty() ? List.of() : due;
        if (prompts.isEmpty()) {
            streams.forEach(stream -> stream.offerDraft(drafters));
        }
        return planner.plan(streams, prompts, threads, afterLongBatch);
    }

    private static Demand demand(List<GeneratingSequence> streams, List<Sequence> prompts) {
        if (streams.isEmpty()) {
            return prompts.isEmpty() ? Demand.NONE : Demand.PROMPTS;
        }
        boolean brief = prompts.isEmpty() && streams.stream().allMatch(stream -> stream.tokensLeft() <= BRIEF_TOKENS);
        return brief ? Demand.BRIEF : Demand.STREAMS;
    }

    private static int blockAllowance(List<GeneratingSequence> streams) {
        return streams.isEmpty() ? Integer.MAX_VALUE : SchedulerLimits.BLOCKS_PER_STEP;
    }

    private List<GeneratingSequence> streams() {
        List<GeneratingSequence> answers = admission.running(GeneratingSequence.class);
        answers.removeIf(answer -> !answer.wantsToken());
        return answers;
    }

    /** Computes and samples, and returns the nanoseconds that it took. */
    private long execute(BatchPlan plan) {
        long start = clock.getAsLong();
        batch.clear();
        var jobs = new ArrayList<Runnable>();
        for (int i = 0; i < plan.streams().size(); i++) {
            jobs.add(plan.streams().get(i).addTo(batch, plan.draftOf(i)));
        }
        for (BatchPlan.Chunk chunk : plan.chunks()) {
            Sequence prompt = chunk.sequence();
            jobs.addAll(prompt.scoringJobs(batch.size(), chunk.tokens()));
            prompt.kv.addTo(batch, chunk.tokens(), prompt.scores());
        }
        store.context().useThreads(plan.threads());
        store.compute(batch);
        store.context().sampleEach(jobs.size(), job -> jobs.get(job).run());
        return clock.getAsLong() - start;
    }

    private void record(BatchPlan plan, long nanos) {
        usage = new Usage(plan.threads(), usage.promptTokens() + plan.shape().promptTokens());
        if (plan.chunks().isEmpty()) {
            draftCosts.record(plan, nanos);
        }
        if (plan.draftRows() == 0) {
            costs.record(plan.shape(), plan.threads(), nanos);
        }
        for (GeneratingSequence stream : plan.streams()) {
            if (!stream.emitTokens()) {
                admission.release(stream);
            }
        }
        // A draft's tokens wait for the next plan, which may pace them.
        if (plan.draftRows() == 0) {
            flushTokensBefore(nanos);
        }
        plan.chunks().forEach(chunk -> chunk.sequence().onComputed(chunk.tokens()));
        admission.releaseFinished();
        if (!plan.chunks().isEmpty()) {
            turns.record(plan.chunks(), nanos);
            afterLongBatch = plan.shape().promptTokens() > plan.budget() / 2;
            traffic.sendOut(blockAllowance(plan.streams()));
        }
    }

    /** Sends the waiting tokens, unless they can also wait for a batch of that length. */
    private void flushTokensBefore(long batchNanos) {
        long now = clock.getAsLong();
        if (now - flushedAt + batchNanos >= burstNanos) {
            flushedAt = now;
            admission.running(GeneratingSequence.class).forEach(GeneratingSequence::flush);
        }
    }

    /** True when only a command can bring new work, so that no deadline needs watching. */
    public boolean isEmpty() {
        return admission.isEmpty() && traffic.isEmpty();
    }

    public Usage usage() {
        return usage;
    }

    public WorkerStatus.Load load() {
        List<GeneratingSequence> generating = admission.running(GeneratingSequence.class);
        generating.removeIf(answer -> !answer.isGenerating());
        return new WorkerStatus.Load(
                store.ledger().inUse(),
                store.ledger().capacity(),
                admission.running(Sequence.class).size(),
                admission.waitingCount(),
                generating.size(),
                admission.pendingPromptTokens(),
                costs.promptTokensPerSecond(cores.ownShare()),
                linkSpeeds.get());
    }

    /** Ends the tasks that hold no KV reservation yet. Each answer asks to move as soon as it generates. */
    public void drain(WorkerError reason) {
        draining = true;
        admission.dismissWaiting(reason);
    }

    /** Ends every task. */
    public void dismissAll(WorkerError reason) {
        admission.dismissWaiting(reason);
        admission.running(Sequence.class).forEach(sequence -> admission.fail(sequence, reason));
        traffic.dismissAll(reason);
        usage = new Usage(cores.take(Demand.NONE), usage.promptTokens());
    }
}
