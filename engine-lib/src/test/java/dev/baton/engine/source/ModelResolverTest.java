package dev.baton.engine.source;

import static dev.baton.engine.Fixtures.feed;
import static dev.baton.engine.Fixtures.llama;
import static dev.baton.engine.Fixtures.logits;
import static dev.baton.engine.Fixtures.options;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import dev.baton.engine.Fixtures;
import dev.baton.engine.Model;
import dev.baton.engine.ModelFiles;
import dev.baton.engine.ModelOptions;
import dev.baton.engine.binding.GgufWriter;
import dev.baton.engine.context.Context;
import dev.baton.engine.error.EngineException;
import dev.baton.hub.Hub;
import dev.baton.hub.ProgressBar;
import dev.baton.testing.FakeHub;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Tag(Fixtures.BOTH_BUILDS)
class ModelResolverTest {
    @TempDir
    Path folder;

    private final ByteArrayOutputStream progress = new ByteArrayOutputStream();

    private ModelFiles resolve(Object spec) {
        return new ModelResolver(new Hub(
                        folder.resolve("cache"),
                        Map.of(),
                        new ProgressBar(new PrintStream(progress, true, UTF_8), false),
                        Thread::sleep,
                        Hub.RANGE_BYTES))
                .resolve(spec.toString());
    }

    @Test
    void theTinyModelHasTheSameBytesEverywhereAndAnotherSeedOthers() throws IOException {
        llama();
        String digest = resolve("synthetic:tiny").digest();
        assertThat(digest).isEqualTo("a140132b6351447b95f1da6a024f8975660c02d6d7665c2c149f6fbdae57bedb");
        assertThat(resolve(SyntheticModel.TINY.write(folder.resolve("other.gguf"), 2))
                        .digest())
                .isNotEqualTo(digest);
    }

    @Test
    void theDigestIsRememberedUntilTheFileChanges() throws IOException {
        Path file = Files.writeString(folder.resolve("a.gguf"), "one");
        FileTime time = Files.getLastModifiedTime(file);
        ModelFiles first = resolve(file);
        assertThat(first.name()).isEqualTo("a");

        Files.setLastModifiedTime(Files.writeString(file, "two"), time);
        assertThat(resolve(file)).isEqualTo(first);
        Files.setLastModifiedTime(file, FileTime.fromMillis(time.toMillis() + 2000));
        assertThat(resolve(file).digest()).isEqualTo(FakeHub.hash("SHA-256", "two", new byte[0]));
    }

    @Test
    void aLocalModelIsHashedWithProgressAtItsFirstStartOnly() throws IOException {
        Path file = Files.write(folder.resolve("a.gguf"), new byte[2_000_000]);
        resolve(file);
        resolve(file);
        assertThat(progress.toString(UTF_8)).contains("Hashing a.gguf").containsOnlyOnce("100%");
    }

    @Test
    void aLocalModelNeedsNoWritableCache() throws IOException {
        Files.createFile(folder.resolve("cache"));
        assertThat(resolve(Files.writeString(folder.resolve("a.gguf"), "one")).digest())
                .hasSize(64);
    }

    @ParameterizedTest
    @ValueSource(strings = {"synthetic:huge", "missing.gguf", ".", ""})
    void anUnknownModelIsRefusedWithTheFormsThatWork(String spec) {
        assertThatExceptionOfType(EngineException.class)
                .isThrownBy(() -> resolve(spec))
                .withMessageContaining("synthetic:tiny");
    }

    @Test
    void aSplitModelLoadsFromAnyPartAndOnlyWithAll() throws IOException {
        llama();
        Path first = SyntheticModel.TINY.write(folder.resolve("m-00001-of-00002.gguf"), 1);
        Path second = folder.resolve("m-00002-of-00002.gguf");
        float[] unsplit = firstLogits(new ModelFiles("m", List.of(first), ""));
        assertThatExceptionOfType(EngineException.class)
                .isThrownBy(() -> resolve(first))
                .withMessageContaining(second.toString());

        try (var gguf = new GgufWriter()) {
            gguf.addTensor("blk.0.attn_output.bias", 128, 1, false, (row, values) -> Arrays.fill(values, 1));
            gguf.write(second);
        }
        markAsPart(first, 0);
        markAsPart(second, 1);
        ModelFiles files = resolve(second);
        assertThat(files.name()).isEqualTo("m");
        assertThat(firstLogits(files)).isNotEqualTo(unsplit);
    }

    private static float[] firstLogits(ModelFiles files) {
        try (Model model = llama().open(files, ModelOptions.DEFAULTS);
                Context context = model.newContext(options(256))) {
            return logits(context, feed(context, 0, 7));
        }
    }

    /** Inserts the keys that llama-gguf-split writes, and one that pads them to GGUF's alignment of 32 bytes. */
    private static void markAsPart(Path file, int index) throws IOException {
        byte[] old = Files.readAllBytes(file);
        ByteBuffer bytes = ByteBuffer.allocate(old.length + 96)
                .order(ByteOrder.LITTLE_ENDIAN)
                .put(old, 0, 24);
        bytes.putLong(16, bytes.getLong(16) + 4);
        key(bytes, "split.no", 2).putShort((short) index);
        key(bytes, "split.count", 2).putShort((short) 2);
        key(bytes, "split.tensors.count", 5).putInt((int) bytes.getLong(8) + 1);
        key(bytes, "x", 0).put((byte) 0);
        Files.write(file, bytes.put(old, 24, old.length - 24).array());
    }

    private static ByteBuffer key(ByteBuffer bytes, String name, int type) {
        return bytes.putLong(name.length()).put(name.getBytes(UTF_8)).putInt(type);
    }
}
