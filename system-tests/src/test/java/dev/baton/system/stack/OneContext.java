package dev.baton.system.stack;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.baton.engine.Llama;
import dev.baton.engine.Model;
import dev.baton.engine.ModelOptions;
import dev.baton.engine.context.Batch;
import dev.baton.engine.context.Context;
import dev.baton.engine.context.ContextOptions;
import dev.baton.engine.context.KvType;
import dev.baton.engine.sampling.Sample;
import dev.baton.engine.sampling.Sampler;
import dev.baton.engine.sampling.SamplingOptions;
import dev.baton.engine.source.ModelResolver;
import dev.baton.protocol.BlockLayout;
import dev.baton.worker.binding.MallocMemory;
import dev.baton.worker.kv.KvStore;
import java.io.ByteArrayOutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import tools.jackson.databind.JsonNode;

/** The right answer: what one llama context gives, in this process, with the workers' default batch splits. */
public final class OneContext implements AutoCloseable {
    private static final int CHUNK = 256;
    private static final int BLOCK = 64;

    /** A worker leaves this many tokens at least to a prompt's last chunk. */
    private static final int TILE = 64;

    /** Attention sums a lone row in 16-bit floats. A score from the wrong row would be off by several. */
    private static final double ROUNDING = 0.25;

    private final Model model;
    private final Context context;
    private final Batch batch = new Batch(CHUNK);

    /** Greedy output. Equal log-probabilities show that the KV state was the same to the bit. */
    public record Answer(List<Integer> tokens, String text, List<Float> logprobs) {
        /** The reply is to a completion that asked for {@code logprobs}. */
        public void assertIs(JsonNode reply) {
            assertThat(reply.at("/choices/0/text").asString()).isEqualTo(text);
            assertThat(reply.at("/choices/0/logprobs/token_logprobs")
                            .valueStream()
                            .map(value -> (float) value.asDouble()))
                    .containsExactlyElementsOf(logprobs);
        }
    }

    public OneContext(String modelSpec) {
        model = Llama.load().open(ModelResolver.fromEnvironment().resolve(modelSpec), ModelOptions.DEFAULTS);
        context = model.newContext(new ContextOptions(1, 16384, 64, CHUNK, KvType.F16, true));
    }

    public Context context() {
        return context;
    }

    /** Leaves all but the last token of the prompt in sequence 0. */
    public void prefill(int[] prompt) {
        context.remove(0);
        computeRest(prompt);
    }

    private void computeRest(int[] prompt) {
        BlockLayout layout = KvStore.layoutOf(context, BLOCK);
        while (context.length(0) < prompt.length - 1) {
            int from = context.length(0);
            int checkpoint = layout.promptCheckpoint(prompt.length);
            int stop = layout.carriesState() ? layout.boundary(from) + layout.spanTokens() : prompt.length;
            stop = Math.min(stop, checkpoint > from ? checkpoint : prompt.length - 1);
            int rest = prompt.length - 1 - from - CHUNK;
            stop = Math.min(stop, from + (rest > 0 && rest < TILE ? CHUNK - TILE : CHUNK));
            batch.clear();
            for (int i = from; i < stop; i++) {
                batch.add(prompt[i], i, 0, false);
            }
            context.decode(batch);
        }
    }

    public Answer answer(int[] prompt, int count) {
        prefill(prompt);
        return generate(prompt, count);
    }

    /** The answer the second time, when a prefix comes from the first time's batches and the rest is a new batch. */
    public Answer answerAgain(int[] prompt, int cachedTokens, int count) {
        prefill(prompt);
        if (cachedTokens > 0) {
            var memory = new MallocMemory();
            long room = context.exportBytes(cachedTokens);
            long address = memory.allocate(room);
            long size = context.exportBlock(0, 0, cachedTokens, address, room);
            context.remove(0);
            context.importBlock(0, 0, cachedTokens, address, size);
            memory.free(address);
            computeRest(prompt);
        }
        return generate(prompt, count);
    }

    /** From whatever sequence 0 holds, which must be all but the last token of the prompt. */
    public Answer generate(int[] prompt, int count) {
        var options = new SamplingOptions(0, 0, 1, 0, 0, 0, 0, 1, Map.of(), 0, true, null, 1);
        var text = new ByteArrayOutputStream();
        var tokens = new ArrayList<Integer>();
        var logprobs = new ArrayList<Float>();
        try (Sampler sampler = context.newSampler(options, prompt, new int[0])) {
            for (int token = prompt[prompt.length - 1]; tokens.size() < count; ) {
                batch.clear();
                batch.add(token, context.length(0), 0, true);
                context.decode(batch);
                Sample sample = sampler.sample(0);
                token = sample.token();
                tokens.add(token);
                logprobs.add(sample.logprob());
                text.writeBytes(model.vocabulary().bytes(token));
            }
        }
        return new Answer(tokens, text.toString(UTF_8), logprobs);
    }

    /** The log probability of each token after the first, from a batch that has only the token before it. */
    public List<Float> scoreOneByOne(int[] prompt) {
        context.remove(0);
        var logprobs = new ArrayList<Float>();
        for (int at = 1; at < prompt.length; at++) {
            batch.clear();
            batch.add(prompt[at - 1], at - 1, 0, true);
            context.decode(batch);
            // Sampled under a bias, so that no code for scoring vouches for itself.
            var forced = new SamplingOptions(0, 0, 1, 0, 0, 0, 0, 1, Map.of(prompt[at], 100f), 0, false, null, 0);
            try (Sampler sampler = context.newSampler(forced, prompt, new int[0])) {
                Sample sample = sampler.sample(0);
                assertThat(sample.token()).isEqualTo(prompt[at]);
                logprobs.add(sample.logprob());
            }
        }
        return logprobs;
    }

    /** The reply is to that prompt alone, with {@code echo} and {@code logprobs}. */
    public void assertScored(int[] prompt, JsonNode reply) {
        JsonNode scores = reply.at("/choices/0/logprobs/token_logprobs");
        assertThat(scores)
                .hasSize(prompt.length + reply.at("/usage/completion_tokens").asInt());
        assertThat(scores.get(0).isNull()).isTrue();
        List<Float> expected = scoreOneByOne(prompt);
        for (int at = 1; at < prompt.length; at++) {
            assertThat(scores.get(at).asDouble()).as("token %d", at).isCloseTo(expected.get(at - 1), within(ROUNDING));
        }
    }

    @Override
    public void close() {
        context.close();
        model.close();
    }
}
