package dev.baton.frontend.routing;

import dev.baton.frontend.cluster.ClusterException;
import dev.baton.frontend.cluster.Worker;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.FluxSink;

/**
 * A generation while it is open: it starts the choices, gives them their ticks, and ends them together. However many
 * prompts it has, it holds one permit and is admitted as a whole. All but {@link #begin} and {@link #cancel} runs in its
 * mailbox.
 */
final class RequestRun extends OpenRequest<GenerationEvent> implements Choice.Listener {
    /** A long list of prompts takes its turns here, rather than filling the workers' queues. */
    private static final int PROMPTS_AT_ONCE = 8;

    private final GenerationRequest request;
    private final List<Transcript> transcripts;
    private final Set<Integer> cancelled;
    /** Those that have started and not ended, by index. */
    private final Map<Integer, Choice> running = new TreeMap<>();

    private final BitSet started = new BitSet();

    private int startedPrompts;

    RequestRun(
            Services services,
            GenerationRequest request,
            List<Transcript> transcripts,
            Set<Integer> cancelled,
            FluxSink<GenerationEvent> sink) {
        super(services, request.caller(), sink);
        this.request = request;
        this.transcripts = transcripts;
        this.cancelled = cancelled;
    }

    void cancel(int choice) {
        context.mailbox().execute(() -> retire(choice));
    }

    @Override
    public boolean wantsMore() {
        return sink.requestedFromDownstream() > 0;
    }

    @Override
    public void admitted() {
        if (commit()) {
            sink.next(new GenerationEvent.Admitted());
        }
    }

    @Override
    public void prefilled(int choice, Worker worker) {
        startSiblings(choice, worker);
    }

    @Override
    public void scored(int choice, OutputToken token) {
        deliver(new GenerationEvent.Scored(choice, token));
    }

    @Override
    public void token(int choice, OutputToken token) {
        deliver(new GenerationEvent.Token(choice, token));
    }

    @Override
    public void finished(int choice, FinishReason reason) {
        sink.next(new GenerationEvent.Finished(choice, reason));
        retire(choice);
    }

    @Override
    void start() {
        sink.onRequest(count -> context.mailbox().execute(() -> running.values().forEach(Choice::pull)));
        int limit = request.model().contextLimit();
        int longest = request.prompts().stream()
                .mapToInt(prompt -> prompt.length)
                .max()
                .orElseThrow();
        if (longest >= limit) {
            failed(ClusterException.tooLong(
                    "The prompt has %d tokens, and the context holds %d for prompt and answer together"
                            .formatted(longest, limit)));
            return;
        }
        for (int i = 0; i < PROMPTS_AT_ONCE; i++) {
            startNextPrompt();
        }
    }

    /** Only its first choice. The others follow once the prompt is in a worker's cache. */
    private void startNextPrompt() {
        if (isOpen() && startedPrompts < request.prompts().size()) {
            int first = startedPrompts++ * request.choices();
            long now = services.nanoTime();
            transcripts.subList(first, first + request.choices()).forEach(transcript -> transcript.started(now));
            startChoice(first, null);
        }
    }

    private void startSiblings(int choice, @Nullable Worker cachedOn) {
        siblings(choice).forEach(sibling -> startChoice(sibling, cachedOn));
    }

    private void startChoice(int index, @Nullable Worker sibling) {
        if (!isOpen() || started.get(index)) {
            return;
        }
        started.set(index);
        var choice = new Choice(services, context, request, index, transcripts.get(index), this);
        running.put(index, choice);
        if (cancelled.contains(index)) {
            cancel(index);
        } else if (request.maxTokens() == 0 && !request.scoresPrompts()) {
            admitted();
            finished(index, FinishReason.LENGTH);
        } else {
            choice.seek(sibling);
        }
    }

    private void retire(int index) {
        Choice choice = running.remove(index);
        if (choice == null) {
            return;
        }
        choice.end();
        startSiblings(index, null);
        if (siblings(index).noneMatch(running::containsKey)) {
            startNextPrompt();
        }
        if (running.isEmpty()) {
            complete();
        }
    }

    /** The choices of the same prompt, this one included. */
    private IntStream siblings(int choice) {
        int first = choice - choice % request.choices();
        return IntStream.range(first, first + request.choices());
    }

    @Override
    void tick() {
        List.copyOf(running.values()).forEach(Choice::tick);
    }

    @Override
    RoutingMetrics.Outcome stop(RoutingMetrics.Outcome outcome) {
        // A subscriber that has seen the end of every choice may leave without waiting for the completion.
        boolean allEnded = IntStream.range(0, transcripts.size())
                .allMatch(
                        choice -> cancelled.contains(choice) || (started.get(choice) && !running.containsKey(choice)));
        running.values().forEach(Choice::end);
        running.clear();
        return allEnded ? RoutingMetrics.Outcome.COMPLETED : outcome;
    }
}
