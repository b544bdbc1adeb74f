package dev.baton.worker.contract;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.engine.context.Context.Cuts;
import dev.baton.protocol.CachedTokens;
import dev.baton.protocol.DecodeEvent;
import dev.baton.protocol.Hold;
import dev.baton.protocol.Owner;
import dev.baton.protocol.PrefillEvent;
import dev.baton.protocol.PromptSource;
import dev.baton.protocol.Ticket;
import dev.baton.protocol.TokenChain;
import dev.baton.protocol.WorkerError;
import dev.baton.worker.blocks.ArrivedBlock;
import dev.baton.worker.blocks.BlockHeader;
import dev.baton.worker.cache.ManualStore;
import dev.baton.worker.draft.Draft;
import dev.baton.worker.draft.Drafter;
import dev.baton.worker.fake.FakeContext;
import dev.baton.worker.fake.FakeCores;
import dev.baton.worker.fake.RecordingOutbox;
import dev.baton.worker.kv.KvLedger;
import dev.baton.worker.kv.KvStore;
import dev.baton.worker.metrics.WorkerMetrics;
import dev.baton.worker.schedule.BatchPolicy;
import dev.baton.worker.schedule.Refusal;
import dev.baton.worker.schedule.Scheduler;
import dev.baton.worker.schedule.SchedulerLimits;
import dev.baton.worker.schedule.Task;
import dev.baton.worker.schedule.TokenSource;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A scheduler on a fake context and a fake clock. */
public final class Bench {
    public static final int CHUNK = 32;
    static final int SHARED_CHUNK = 16;
    static final int SCORED = 12;
    static final int UNSCORABLE = -1;
    static final Duration MAX_GAP = Duration.ofMillis(100);
    static final Duration TIMEOUT = Duration.ofSeconds(30);

    public final FakeContext context;
    public long now;
    final KvStore store;
    final ManualStore cache;
    public final Scheduler scheduler;
    final FakeCores cores = new FakeCores();
    /** Stands in for the sampler of the next answer that is submitted. */
    CompletableFuture<TokenSource> nextSampler;

    private long tenant;
    private int priority;

    Drafter.Source drafters = Drafter.Source.OFF;
    /** The token that ends an answer, and the one that no sampler can give. */
    int endToken = -1;

    int refusedToken = -1;

    int openSamplers;
    int heldSlots;
    private final Map<Long, Sending> sendings = new HashMap<>();
    private long nextTicket;

    public Bench(BatchPolicy policy) {
        this(policy, 400, 4, 32, Cuts.ANYWHERE);
    }

    Bench(BatchPolicy policy, int capacity, int maxSequences, int cacheBlocks, Cuts cuts) {
        this(policy, capacity, maxSequences, cacheBlocks, cuts, 1, Duration.ZERO);
    }

    Bench(
            BatchPolicy policy,
            int capacity,
            int maxSequences,
            int cacheBlocks,
            Cuts cuts,
            long weightBytes,
            Duration burstInterval) {
        this(policy, new FakeContext(capacity, maxSequences), cacheBlocks, cuts, weightBytes, burstInterval);
    }

    Bench(
            BatchPolicy policy,
            FakeContext context,
            int cacheBlocks,
            Cuts cuts,
            long weightBytes,
            Duration burstInterval) {
        this(policy, context, context.cache(cacheBlocks, cuts, null), weightBytes, burstInterval);
    }

    Bench(BatchPolicy policy, FakeContext context, ManualStore cache, long weightBytes, Duration burstInterval) {
        this.context = context;
        this.cache = cache;
        store = new KvStore(context, new KvLedger(context.kvCapacity(), context.maxSequences()), cache.store);
        var limits = new SchedulerLimits(CHUNK, SHARED_CHUNK, SCORED, MAX_GAP, burstInterval, TIMEOUT, TIMEOUT);
        scheduler = new Scheduler(
                store,
                weightBytes,
                policy,
                limits,
                chain -> drafters.of(chain),
                cores,
                Map::of,
                new WorkerMetrics(new SimpleMeterRegistry()),
                () -> now);
    }

    /** One prefill stream, and the blocks that went out for it. */
    public record Sending(
            Task.Send task, List<Integer> tokens, RecordingOutbox<PrefillEvent> outbox, List<BlockHeader> blocks) {
        boolean done() {
            return outbox.events.contains(new PrefillEvent.Done());
        }

        public int sentUpTo() {
            return blocks.isEmpty()
                    ? task.ticket().from()
                    : blocks.get(blocks.size() - 1).to();
        }
    }

    /** One generate stream. */
    public record Call(Task.Generate task, List<Integer> tokens, RecordingOutbox<DecodeEvent> outbox) {
        public List<Integer> output() {
            return outbox.all(DecodeEvent.Token.class).stream()
                    .map(DecodeEvent.Token::id)
                    .toList();
        }

        CachedTokens reused() {
            return outbox.all(DecodeEvent.Prefilled.class).get(0).reusedTokens();
        }

        List<Integer> tokensSoFar() {
            return Stream.concat(tokens.stream(), output().stream()).toList();
        }

        /** The newest, or null. */
        Ticket ticket() {
            List<DecodeEvent.AwaitingBlocks> all = outbox.all(DecodeEvent.AwaitingBlocks.class);
            return all.isEmpty() ? null : all.get(all.size() - 1).ticket();
        }
    }

    public static List<Integer> tokens(int first, int count) {
        return IntStream.range(first, first + count).boxed().toList();
    }

    public static List<Integer> rightAnswer(List<Integer> prompt, int count) {
        var all = new ArrayList<>(prompt);
        while (all.size() < prompt.size() + count) {
            all.add(FakeContext.tokenAfter(all));
        }
        return all.subList(prompt.size(), all.size());
    }

    /** Drafts the right answer with that chance for each token, but for a wrong token wherever the position is such. */
    static Drafter.Source oracle(double chance, IntPredicate wrongAt) {
        return chain -> most -> {
            List<Integer> right = rightAnswer(
                    IntStream.range(0, chain.length()).mapToObj(chain::token).toList(), most);
            return new Draft(
                    IntStream.range(0, most)
                            .map(i -> right.get(i) + (wrongAt.test(chain.length() + i) ? 1 : 0))
                            .toArray(),
                    IntStream.range(0, most)
                            .mapToDouble(i -> Math.pow(chance, i + 1))
                            .toArray());
        };
    }

    static TokenChain chain(List<Integer> tokens) {
        return new TokenChain(
                FakeContext.FINGERPRINT, null, tokens.stream().mapToInt(i -> i).toArray());
    }

    /** What is submitted from now on is this tenant's. */
    Bench as(long tenant, int priority) {
        this.tenant = tenant;
        this.priority = priority;
        return this;
    }

    public Call submit(List<Integer> tokens, int count, boolean local, boolean resumed) {
        return submit(tokens, count, local, resumed, nextTicket);
    }

    Call submit(List<Integer> tokens, int count, boolean local, boolean resumed, long request) {
        return submit(tokens, count, local ? PromptSource.LOCAL : PromptSource.REMOTE, resumed, request);
    }

    Call submit(List<Integer> tokens, int count, PromptSource source, boolean resumed, long request) {
        return submit(tokens, count, source, resumed, request, null);
    }

    Call score(List<Integer> tokens, int from, int count) {
        return submit(tokens, count, PromptSource.LOCAL, false, nextTicket, from);
    }

    private Call submit(
            List<Integer> tokens, int count, PromptSource source, boolean resumed, long request, Integer scoreFrom) {
        CompletableFuture<TokenSource> given = nextSampler;
        nextSampler = null;
        var outbox = new RecordingOutbox<DecodeEvent>();
        outbox.clock = () -> now;
        var task = new Task.Generate(
                new Ticket(nextTicket++, 1, 0, "here", "one"),
                chain(tokens),
                tokens.size() + count,
                source,
                0,
                resumed,
                new Owner(tenant, priority, request),
                scoreFrom,
                () -> given != null ? given : CompletableFuture.completedFuture(new FakeSource()),
                outbox);
        scheduler.submit(task);
        return new Call(task, List.copyOf(tokens), outbox);
    }

    /** Computes the prompt here, and checks the answer. */
    Call answer(List<Integer> tokens, int count) {
        Call call = submit(tokens, count, true, false);
        settle();
        assertThat(call.output()).isEqualTo(rightAnswer(tokens, count));
        return call;
    }

    static List<Integer> join(List<Integer> first, List<Integer> second) {
        return Stream.concat(first.stream(), second.stream()).toList();
    }

    public Peer peer(int credits) {
        return new Peer(context, sendings, credits);
    }

    public Sending send(List<Integer> tokens, int from, Peer peer) {
        Sending sending = sending(tokens, from, peer);
        scheduler.submit(sending.task());
        return sending;
    }

    void hold(Call call, boolean held) {
        scheduler.hold(new Hold(call.task().ticket().id(), held));
    }

    Sending move(Call call, List<Integer> tokens, Peer peer) {
        Sending sending = sending(tokens, 0, peer);
        scheduler.move(sending.task(), call.task().ticket().id());
        return sending;
    }

    private Sending sending(List<Integer> tokens, int from, Peer peer) {
        var outbox = new RecordingOutbox<PrefillEvent>();
        var task = new Task.Send(
                new Ticket(nextTicket++, 1, from, "there", "one"),
                chain(tokens),
                new Owner(tenant, priority, nextTicket),
                peer,
                outbox);
        var sending = new Sending(task, List.copyOf(tokens), outbox, new ArrayList<>());
        sendings.put(task.ticket().id(), sending);
        return sending;
    }

    int computedTokens() {
        return context.batchSizes().stream().mapToInt(size -> size).sum();
    }

    /** Delivers a block with the header that {@code tokens} would have, and the state of {@code content}. */
    void deliver(Ticket ticket, List<Integer> tokens, int from, int to, List<Integer> content, boolean intact) {
        long address = context.memory.allocate(context.exportBytes(content.size()));
        long size = context.write(address, content);
        var header = new BlockHeader(
                ticket.id(),
                ticket.epoch(),
                from,
                to,
                CachedTokens.NONE,
                chain(tokens).hashUpTo(to));
        heldSlots++;
        scheduler.receive(new ArrivedBlock(header, intact, address, size, "fake", () -> {
            heldSlots--;
            context.memory.free(address);
        }));
    }

    /** Delivers the right block that starts at {@code from}, and returns its end. */
    int deliver(Ticket ticket, List<Integer> tokens, int from) {
        int to = blockEnd(tokens, from);
        deliver(ticket, tokens, from, to, tokens.subList(from, to), true);
        return to;
    }

    int blockEnd(List<Integer> tokens, int from) {
        return Math.min(
                store.cache().layout().boundary(from) + store.cache().layout().spanTokens(), tokens.size() - 1);
    }

    void deliverRest(Call call) {
        for (int from = call.ticket().from(); from < call.tokens().size() - 1; ) {
            from = deliver(call.ticket(), call.tokens(), from);
        }
    }

    public boolean step() {
        boolean worked = scheduler.step(load -> {}) == Scheduler.Outcome.WORKED;
        assertThat(store.ledger().inUse())
                .isBetween(context.positionsHeld(), store.ledger().capacity());
        return worked;
    }

    public void steps(int count) {
        for (int i = 0; i < count; i++) {
            step();
        }
    }

    public void settle() {
        for (int steps = 0; step() || cache.finishDiskWork(); steps++) {
            assertThat(steps).isLessThan(100_000);
        }
    }

    void assertNothingIsHeld() {
        assertThat(scheduler.isEmpty()).isTrue();
        assertThat(List.of(store.ledger().inUse(), context.positionsHeld(), openSamplers, heldSlots))
                .containsOnly(0);
        assertThat(context.memory.bytesInUse())
                .isEqualTo(store.cache().status().memoryBytes())
                .isLessThanOrEqualTo(store.cache().status().memoryCapacity());
    }

    private final class FakeSource implements TokenSource {
        FakeSource() {
            openSamplers++;
        }

        @Override
        public DecodeEvent.Token next(int batchRow) {
            int token = context.tokenAt(batchRow);
            if (token == refusedToken) {
                throw new Refusal(WorkerError.Code.INVALID_REQUEST, "no token continues the grammar");
            }
            return new DecodeEvent.Token(token, new byte[0], false, null, token == endToken);
        }

        @Override
        public DecodeEvent.Token unscored(int token) {
            return new DecodeEvent.Token(token, new byte[0], false, null);
        }

        /** The "log probability" is the token that the row predicts, which depends on every token up to that row. */
        @Override
        public DecodeEvent.Token score(int batchRow, int token) {
            if (token == UNSCORABLE) {
                throw new Refusal(WorkerError.Code.INVALID_REQUEST, "no finite logits");
            }
            return new DecodeEvent.Token(
                    token, new byte[0], false, new DecodeEvent.Logprobs(context.tokenAt(batchRow), List.of()));
        }

        @Override
        public void close() {
            openSamplers--;
        }
    }
}
