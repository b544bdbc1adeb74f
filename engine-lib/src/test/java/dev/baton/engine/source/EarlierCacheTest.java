package dev.baton.engine.source;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.engine.ModelFiles;
import dev.baton.testing.FakeHub;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The names and contents here are what commit 6ec7049 wrote. Users have such caches, so do not bring them up to date. */
class EarlierCacheTest {
    @TempDir
    Path cache;

    @AutoClose
    private final FakeHub hub = new FakeHub();

    private final ByteArrayOutputStream progress = new ByteArrayOutputStream();

    private Path write(String path, String content) throws IOException {
        Path file = cache.resolve(path);
        Files.createDirectories(file.getParent());
        Files.createFile(Path.of(file + ".lock"));
        return Files.writeString(file, content);
    }

    private ModelFiles resolve(String spec) {
        return Resolvers.of(hub, cache, progress).resolve(spec);
    }

    @Test
    void aDownloadedModelStartsOfflineWithItsStoredDigest() throws IOException {
        write("models/acme/model/choice-e3b0c44298fc1c14", "c53ca8b5d9d15cba/m-Q4_K_M.gguf");
        // Other contents than the stored digest's, which shows that the file is not hashed again.
        Path file = write("models/acme/model/c53ca8b5d9d15cba/m-Q4_K_M.gguf", "FOUR");
        Files.setLastModifiedTime(file, FileTime.from(Instant.parse("2026-01-02T03:04:05Z")));
        String digest = "04efaf080f5a3e74e1c29d1ca6a48569382cbbcd324e8d59d2b83ef21c039f00";
        String identity = "[" + file.toRealPath() + ", 4, 2026-01-02T03:04:05Z]";
        write("digests/" + FakeHub.hash("SHA-256", identity, new byte[0]), digest);

        assertThat(resolve("hf:acme/model")).isEqualTo(new ModelFiles("acme/model", List.of(file), digest));
        assertThat(hub.hubRequests).isEmpty();
    }

    @Test
    void aSplitModelStartsOfflineWithTheSameDigest() throws IOException {
        write("models/acme/model/choice-88d36da1c6cdde5c", "957e03e392a5b9f4/m-Q8_0-00001-of-00002.gguf");
        List<Path> parts = List.of(
                write("models/acme/model/957e03e392a5b9f4/m-Q8_0-00001-of-00002.gguf", "first"),
                write("models/acme/model/957e03e392a5b9f4/m-Q8_0-00002-of-00002.gguf", "second"));
        assertThat(resolve("hf:acme/model:Q8_0"))
                .isEqualTo(new ModelFiles(
                        "acme/model", parts, "da83f63e1a473003712c18f5afc5a79044221943d1083c7c5a7ac7236d85e8d2"));
        assertThat(hub.hubRequests).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({
        "HuggingFaceTB/SmolLM2-135M-Instruct, SmolLM2-135M-Instruct-Q8_0.gguf",
        "acme/mtp-llama, mtp-llama-Q8_0.gguf",
        "acme/model, m-Q2_K-imatrix.gguf"
    })
    void anImportedModelOrOneNamedLikeASidecarStartsOffline(String repository, String name) throws IOException {
        write("models/" + repository + "/choice-e3b0c44298fc1c14", "6d441e32a9828066/" + name);
        Path file = write("models/" + repository + "/6d441e32a9828066/" + name, "weights");
        assertThat(resolve("hf:" + repository).paths()).containsExactly(file);
        assertThat(hub.hubRequests).isEmpty();
    }

    @Test
    void aSidecarThatWasTakenForTheModelIsReplaced() throws IOException {
        write("models/acme/model/choice-23e71bfbc625982f", "e82b7b8bc7c6e39c/mtp-m-Q4_0.gguf");
        write("models/acme/model/e82b7b8bc7c6e39c/mtp-m-Q4_0.gguf", "draft");
        hub.files.put("m-Q4_0.gguf", new byte[3]);
        assertThat(resolve("hf:acme/model:Q4_0").paths().get(0)).hasFileName("m-Q4_0.gguf");
    }

    @Test
    void aDownloadThatBrokeOffIsResumed() throws IOException {
        write("models/acme/model/c53ca8b5d9d15cba/m-Q4_K_M.gguf.partial", "fo");
        hub.files.put("m-Q4_K_M.gguf", "four".getBytes(UTF_8));
        assertThat(resolve("hf:acme/model").paths().get(0)).hasContent("four");
        assertThat(hub.fileRequests).extracting(FakeHub.Request::range).containsExactly("bytes=2-3");
    }
}
