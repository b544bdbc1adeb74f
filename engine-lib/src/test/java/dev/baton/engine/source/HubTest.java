package dev.baton.engine.source;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import dev.baton.engine.Fixtures;
import dev.baton.engine.ModelFiles;
import dev.baton.engine.error.EngineException;
import dev.baton.testing.FakeHub;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class HubTest {
    private static final String SPEC = "hf:acme/model";

    @TempDir
    Path cache;

    @AutoClose
    private final FakeHub hub = new FakeHub();

    private final ByteArrayOutputStream progress = new ByteArrayOutputStream();
    private final byte[] weights = new byte[1_200_000];

    HubTest() {
        new Random(1).nextBytes(weights);
        hub.files.put("my model.gguf", weights);
    }

    private ModelFiles resolve(String spec) {
        return Resolvers.of(hub, cache, progress).resolve(spec);
    }

    @Test
    void downloadsOnceWithProgressAndThenNeedsNoNetwork() {
        ModelFiles files = resolve(SPEC);
        assertThat(files.name()).isEqualTo("acme/model");
        assertThat(files.paths().get(0)).hasBinaryContent(weights);
        assertThat(files.digest()).isEqualTo(FakeHub.hash("SHA-256", "", weights));
        assertThat(progress.toString(UTF_8)).contains("100%");

        hub.hubRequests.clear();
        assertThat(resolve(SPEC)).isEqualTo(files);
        assertThat(hub.hubRequests).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void neitherTheDownloadNorALaterStartReadsTheModelBackForItsDigest(boolean split) {
        if (split) {
            hub.files.clear();
            hub.files.put("m-00001-of-00002.gguf", Arrays.copyOf(weights, 100_000));
            hub.files.put("m-00002-of-00002.gguf", Arrays.copyOfRange(weights, 100_000, weights.length));
        }
        String expected = FakeHub.hash("SHA-256", "", weights);
        assertThat(List.of(resolve(SPEC).digest(), resolve(SPEC).digest())).containsOnly(expected);
        assertThat(progress.toString(UTF_8)).contains("100%").doesNotContain("Hashing");
    }

    @Test
    void aCachedModelNeedsNoGoodToken() {
        ModelFiles cached = resolve(SPEC);
        hub.environment.put("HF_TOKEN", "two words");
        assertThat(resolve(SPEC)).isEqualTo(cached);
    }

    @Test
    void aFailureOfTheNetworkOrTheDiskComesWithItsRemedy() {
        hub.responsesLeft = 0;
        assertThatExceptionOfType(EngineException.class)
                .isThrownBy(() -> resolve(SPEC))
                .withMessageEndingWith(
                        "503. Check the network and start again; the download will resume. Or give a GGUF's path.");
        hub.extraListedBytes = 1L << 60;
        assertThatExceptionOfType(EngineException.class)
                .isThrownBy(() -> resolve(SPEC))
                .withMessageContainingAll("the download needs", "has room", "BATON_CACHE");
    }

    @Test
    void aDeletedFileIsFetchedAgain() throws IOException {
        Files.delete(resolve(SPEC).paths().get(0));
        assertThat(resolve(SPEC).paths().get(0)).hasBinaryContent(weights);
    }

    @Test
    void processesAndThreadsThatStartTogetherDownloadOnce() throws Exception {
        ProcessBuilder command = Fixtures.java(FetchModel.class, SPEC);
        command.environment().put("HF_HUB_DISABLE_IMPLICIT_TOKEN", "1");
        command.environment()
                .putAll(Map.of(
                        "BATON_CACHE",
                        cache.toString(),
                        "HF_ENDPOINT",
                        hub.endpoint(),
                        "HF_TOKEN",
                        "",
                        "NO_PROXY",
                        "*"));
        command.redirectError(ProcessBuilder.Redirect.DISCARD);
        var printed = new HashSet<String>();
        for (Process process : List.of(command.start(), command.start(), command.start())) {
            printed.add(new String(process.getInputStream().readAllBytes(), UTF_8).strip());
            assertThat(process.waitFor()).isZero();
        }
        assertThat(printed).containsExactly(resolve(SPEC).paths().get(0).toString());
        assertThat(hub.fileRequests).hasSize(1);

        ModelResolver resolver = Resolvers.of(hub, cache.resolve("threads"), progress);
        List<CompletableFuture<ModelFiles>> starts = IntStream.range(0, 4)
                .mapToObj(i ->
                        CompletableFuture.supplyAsync(() -> resolver.resolve(SPEC), task -> new Thread(task).start()))
                .toList();
        assertThat(starts.stream().map(CompletableFuture::join).distinct()).hasSize(1);
        assertThat(hub.fileRequests).hasSize(2);
    }

    @ParameterizedTest
    @CsvSource({
        "'', m-Q4_K_M.gguf",
        ":m-f16.gguf, m-f16.gguf",
        ":F16, m-f16.gguf",
        ":q8_0, m-Q8_0-00001-of-00002.gguf m-Q8_0-00002-of-00002.gguf",
        ":big/m-Q8_0-00002-of-00002.gguf, m-Q8_0-00001-of-00002.gguf m-Q8_0-00002-of-00002.gguf"
    })
    void choosesAmongSeveralFiles(String suffix, String expected) {
        Stream.of(
                        "m-Q4_K_M.gguf",
                        "m-f16.gguf",
                        "m-bf16.gguf",
                        "mmproj-f16.gguf",
                        "big/m-Q8_0-00001-of-00002.gguf",
                        "big/m-Q8_0-00002-of-00002.gguf")
                .forEach(path -> hub.files.put(path, path.getBytes(UTF_8)));
        assertThat(resolve(SPEC + suffix).paths())
                .map(path -> path.getFileName().toString())
                .containsExactly(expected.split(" "));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "imatrix.gguf",
                "m.imatrix.gguf",
                "mmproj-m-Q8_0.gguf",
                "mtp-m-Q8_0.gguf",
                "m-mtp-Q8_0.gguf",
                "draft/eagle3-m-Q8_0.gguf",
                "dflash-m-Q8_0.gguf",
                "dspark-m-Q8_0.gguf"
            })
    void aSidecarIsNeverChosen(String sidecar) {
        hub.files.put(sidecar, new byte[1]);
        assertThat(resolve(SPEC).paths().get(0)).hasFileName("my model.gguf");
        assertThatExceptionOfType(EngineException.class)
                .isThrownBy(() -> resolve(SPEC + ":Q8_0"))
                .withMessageContaining("my model.gguf");
    }

    @Test
    void aModelWithASidecarsWordInsideItsNameIsUsedOnlyByName() {
        hub.files.clear();
        hub.files.put("m-Q2_K-imatrix.gguf", weights);
        hub.files.put("mtp-m.gguf", weights);
        for (String spec : List.of(SPEC, SPEC + ":mtp-m.gguf")) {
            assertThatExceptionOfType(EngineException.class)
                    .isThrownBy(() -> resolve(spec))
                    .withMessageEndingWith("It has: m-Q2_K-imatrix.gguf.");
        }
        assertThat(resolve(SPEC + ":m-Q2_K-imatrix.gguf").paths().get(0)).hasFileName("m-Q2_K-imatrix.gguf");
    }

    @ParameterizedTest
    @CsvSource({
        "hf:acme/other, 404",
        "hf:acme/model:none.gguf, my model.gguf",
        "hf:acme, OWNER/REPO",
        "hf:../model, OWNER/REPO"
    })
    void aWrongNameIsRefusedWithWhatWouldWork(String spec, String hint) {
        assertThatExceptionOfType(EngineException.class)
                .isThrownBy(() -> resolve(spec))
                .withMessageContaining(hint);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = ';',
            value = {
                "{\"model_type\": \"gpt2\"}; gpt2",
                "{\"model_type\": \"llama\", \"rope_scaling\": {}}; RoPE",
                "{\"model_type\": \"llama\", \"vocab_size\": 9}; tokenizer",
                "{; cannot be imported"
            })
    void safetensorsThatCannotBeImportedAreRefusedBeforeTheWeightsAreFetched(String config, String reason) {
        hub.files.clear();
        LlamaImporter.SETTINGS.forEach(name -> hub.files.put(name, config.getBytes(UTF_8)));
        hub.files.put("model.safetensors", weights);
        hub.files.put("m.imatrix.gguf", new byte[1]);
        assertThatExceptionOfType(EngineException.class)
                .isThrownBy(() -> resolve(SPEC))
                .withMessageContaining(reason);
        assertThat(hub.fileRequests).noneMatch(request -> request.path().endsWith(".safetensors"));
    }
}
