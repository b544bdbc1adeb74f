package dev.baton.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.engine.binding.Installation;
import dev.baton.engine.context.Batch;
import dev.baton.engine.context.Context;
import dev.baton.engine.context.ContextMaker;
import dev.baton.engine.context.ContextOptions;
import dev.baton.engine.context.KvType;
import dev.baton.engine.context.LastLogits;
import dev.baton.engine.sampling.Sampler;
import dev.baton.engine.sampling.SamplingOptions;
import dev.baton.engine.source.SyntheticModel;
import dev.baton.hub.CacheFolder;
import dev.baton.testing.Suite;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;

/** Small models, shared by the tests of one JVM, and the plain ways to drive them. */
public final class Fixtures {
    /** The tag of the tests that run again on llama.cpp v0.9.0 and b9222. */
    public static final String BOTH_BUILDS = "both-builds";

    private static final Map<SyntheticModel, Model> MODELS = new EnumMap<>(SyntheticModel.class);

    private Fixtures() {}

    /** The installed llama.cpp, or the one in the cache folder that the build's second run names. */
    public static Path llamaHome() {
        String other = System.getProperty("baton.test.llama");
        return other == null ? Llama.configuredHome() : CacheFolder.path().resolve(other);
    }

    public static Llama llama() {
        Suite.require(
                Installation.library(llamaHome()).isPresent(),
                "llama.cpp is not in " + llamaHome() + "; scripts/test.sh --all puts it there");
        return Llama.load(llamaHome());
    }

    /** Another JVM with this one's classes and llama.cpp. */
    public static ProcessBuilder java(Class<?> main, String argument) {
        var command = new ProcessBuilder(
                Suite.javaForLlama().toString(),
                "-XX:TieredStopAtLevel=1",
                "-cp",
                System.getProperty("java.class.path"),
                main.getName(),
                argument);
        command.environment().put("LLAMA_HOME", llamaHome().toString());
        return command;
    }

    public static Model open(Path file) {
        return llama().open(new ModelFiles("test", List.of(file), ""), ModelOptions.DEFAULTS);
    }

    public static synchronized Model model(SyntheticModel kind) {
        llama();
        return MODELS.computeIfAbsent(kind, unused -> {
            try {
                Path file = Files.createTempFile("baton", ".gguf");
                file.toFile().deleteOnExit();
                return open(kind.write(file, SyntheticModel.DEFAULT_SEED));
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        });
    }

    public static ContextMaker contexts(SyntheticModel kind) {
        return model(kind).contexts();
    }

    public static ContextOptions options(int capacity) {
        return new ContextOptions(1, capacity, 4, 128, KvType.F16, true);
    }

    public static SamplingOptions constrained(String grammar, long seed) {
        return new SamplingOptions(1, 0, 1, 0, seed, 0, 0, 1, Map.of(), 0, false, grammar, -1);
    }

    public static int[] prompt(int length, long seed) {
        return new Random(seed).ints(length, 5, 512).toArray();
    }

    /** Appends the tokens in full batches, and returns the row that has the last one's logits. */
    public static int feed(Context context, int sequence, int... tokens) {
        var batch = new Batch(context.maxBatch());
        int start = context.length(sequence);
        int row = -1;
        for (int i = 0; i < tokens.length; i++) {
            boolean last = i == tokens.length - 1;
            row = batch.add(tokens[i], start + i, sequence, last);
            if (last || batch.room() == 0) {
                assertThat(context.decode(batch)).isEqualTo(Context.DecodeResult.OK);
                batch.clear();
            }
        }
        return row;
    }

    /** The logits of each of eight greedy steps that follow the token. */
    public static float[][] continuation(Context context, int sequence, int token) {
        float[][] steps = new float[8][];
        int next = token;
        for (int step = 0; step < steps.length; step++) {
            steps[step] = logits(context, feed(context, sequence, next));
            next = likeliest(steps[step]);
        }
        return steps;
    }

    public static float[] logits(Context context, int row) {
        return LastLogits.of(context, row);
    }

    public static int likeliest(float[] logits) {
        return IntStream.range(0, logits.length)
                .reduce(0, (best, token) -> logits[token] > logits[best] ? token : best);
    }

    /** Continues an answer in sequence 0 to its end or to this length, and returns all of it but the end token. */
    public static int[] generate(
            Model model, Context context, SamplingOptions options, int[] prompt, int[] generated, int length) {
        context.remove(0);
        int[] answer = Arrays.copyOf(generated, length);
        try (Sampler sampler = context.newSampler(options, prompt, generated)) {
            int row = feed(context, 0, prompt);
            for (int i = 0; i < length; i++) {
                if (i >= generated.length) {
                    answer[i] = sampler.sample(row).token();
                }
                if (model.vocabulary().isEndOfGeneration(answer[i])) {
                    return Arrays.copyOf(answer, i);
                }
                row = feed(context, 0, answer[i]);
            }
        }
        return answer;
    }
}
