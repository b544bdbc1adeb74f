package dev.baton.engine;

import static dev.baton.engine.Fixtures.generate;
import static dev.baton.engine.Fixtures.llama;
import static dev.baton.engine.Fixtures.model;
import static dev.baton.engine.Fixtures.options;
import static dev.baton.engine.Fixtures.prompt;
import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.engine.context.Context;
import dev.baton.engine.sampling.SamplingOptions;
import dev.baton.engine.source.ModelResolver;
import dev.baton.engine.tokenize.Tokenizer;
import dev.baton.hub.CacheFolder;
import dev.baton.testing.Suite;
import java.nio.file.Files;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Downloads 270 MB, so it runs only under {@code scripts/test.sh --all} or once the model is in the cache. */
@Tag(Fixtures.BOTH_BUILDS)
class DefaultModelTest {
    @Test
    void answersAQuestion() {
        llama();
        Suite.require(
                Boolean.getBoolean("baton.test.all")
                        || Files.isDirectory(
                                CacheFolder.path().resolve("models").resolve(ModelResolver.DEFAULT_MODEL.substring(3))),
                "the default model is not in the cache");
        try (Model model = llama().open(
                                ModelResolver.fromEnvironment().resolve(ModelResolver.DEFAULT_MODEL),
                                ModelOptions.DEFAULTS);
                Context context = model.newContext(options(256))) {
            Tokenizer tokenizer = model.tokenizer();
            int[] prompt = tokenizer.tokenize(
                    "<|im_start|>user\nWhat is the capital of France?<|im_end|>\n<|im_start|>assistant\n",
                    List.of(),
                    true);

            // The ids that transformers gives.
            assertThat(prompt)
                    .containsExactly(1, 4093, 198, 1780, 314, 260, 3575, 282, 4649, 47, 2, 198, 1, 520, 9531, 198);
            assertThat(tokenizer.detokenize(generate(model, context, SamplingOptions.GREEDY, prompt, new int[0], 8)))
                    .startsWith("The capital of France is Paris");
            assertThat(model.info().chatTemplate()).contains("SmolLM");
            assertThat(model.info().rope()).contains("freq_base=100000");
            // This vocabulary has no token for some bytes, such as 4.
            assertThat(tokenizer.detokenize(tokenizer.tokenize("a\u0004b", List.of(), true)))
                    .isEqualTo("ab");
        }
    }
}
