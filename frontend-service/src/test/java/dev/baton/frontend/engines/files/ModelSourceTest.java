package dev.baton.frontend.engines.files;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import dev.baton.hub.Hub;
import dev.baton.hub.ProgressBar;
import dev.baton.testing.FakeHub;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ModelSourceTest {
    private static final String REPOSITORY = "hf:acme/model";

    @TempDir
    Path home;

    @AutoClose
    private final FakeHub hub = new FakeHub();

    ModelSourceTest() {
        hub.files.put(
                "tokenizer.json", TinyTokenizer.byteLevel().file.toString().getBytes(UTF_8));
        hub.files.put("chat_template.jinja", "template".getBytes(UTF_8));
        hub.files.put("model.safetensors", new byte[9]);
        hub.files.put("onnx/config.json", new byte[9]);
    }

    private ModelFiles load(String source) {
        hub.environment.put("HOME", home.toString());
        var progress = new ProgressBar(System.err, false);
        return ModelFiles.load(
                source, new Hub(home.resolve("cache"), hub.environment, progress, hub::sleep, hub.rangeBytes));
    }

    private void assertRefused(String source, String... words) {
        assertThatExceptionOfType(ModelFilesException.class)
                .isThrownBy(() -> load(source))
                .withMessageContainingAll(words);
    }

    @ParameterizedTest
    @ValueSource(strings = {REPOSITORY, "acme/model"})
    void onlyTheSmallFilesAreDownloadedAndLaterStartsNeedNoNetwork(String source) {
        ModelFiles files = load(source);
        assertThat(files.card().chatTemplate()).isEqualTo("template");
        assertThat(hub.fileRequests)
                .map(request -> request.path().replace("/acme/model/resolve/main/", ""))
                .containsExactly("tokenizer.json", "chat_template.jinja");
        assertThat(hub.hubRequests).map(FakeHub.Request::authorization).containsOnly("Bearer secret");

        hub.hubRequests.clear();
        assertThat(load(source).digest()).isEqualTo(files.digest());
        assertThat(hub.hubRequests).isEmpty();
    }

    @Test
    void aDeletedFileIsFetchedAgain() throws IOException {
        load(REPOSITORY);
        try (Stream<Path> cached = Files.walk(home)) {
            Files.delete(cached.filter(file -> file.endsWith("chat_template.jinja"))
                    .findFirst()
                    .orElseThrow());
        }
        assertThat(load(REPOSITORY).card().chatTemplate()).isEqualTo("template");
    }

    @Test
    void aFolderMayLieUnderTheHome() throws IOException {
        TinyTokenizer.byteLevel().load(Files.createDirectory(home.resolve("mine")), "chat_template.jinja", "mine");
        assertThat(load("~/mine").card().chatTemplate()).isEqualTo("mine");
        assertRefused("~/mine/tokenizer.json", "is a file, not a folder");
    }

    @Test
    void aFolderThatExistsIsNotTakenForARepository() {
        assertRefused("src/test", Path.of("src/test").toAbsolutePath() + " has no tokenizer.json");
        assertThat(hub.hubRequests).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({
        "hf:acme/other, 404",
        "acme/other, was taken for a repository",
        "hf:acme/model:Q8_0, does not name a repository",
        "hf:../model, does not name a repository",
        "./acme/model, There is no folder",
        "' ', is empty"
    })
    void aWrongNameIsRefused(String source, String cause) {
        assertRefused(source, cause);
    }

    @Test
    void aRepositoryThatCannotServeIsRefusedBeforeAnyDownload() {
        hub.extraListedBytes = 1 << 30;
        assertRefused(REPOSITORY, "tokenizer.json of acme/model", "limit");
        hub.files.put("qwen.tiktoken", hub.files.remove("tokenizer.json"));
        assertRefused(REPOSITORY, "acme/model has no tokenizer.json", "qwen.tiktoken");
        assertThat(hub.fileRequests).isEmpty();
    }

    @Test
    void withoutACacheOrANetworkTheRemedyIsAFolder() throws IOException {
        Files.createFile(home.resolve("cache"));
        assertRefused(REPOSITORY, "BATON_CACHE", "Or give the model's folder.");
        Files.delete(home.resolve("cache"));
        hub.responsesLeft = 0;
        assertRefused(REPOSITORY, "503", "Or give the model's folder.");
    }
}
