package dev.baton.hub;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import dev.baton.testing.FakeHub;
import dev.baton.testing.FakeHub.Refusal;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HubTokenTest {
    @TempDir
    Path cache;

    @AutoClose
    private final FakeHub hub = new FakeHub();

    private final ByteArrayOutputStream progress = new ByteArrayOutputStream();

    @TempDir
    Path home;

    @BeforeEach
    void logIn() throws IOException {
        hub.files.put("m.gguf", new byte[3]);
        hub.environment.remove("HF_TOKEN");
        hub.environment.put("HOME", home.toString());
        store(".cache/huggingface/token", "secret-default\n");
    }

    private Path store(String path, String token) throws IOException {
        Path file = home.resolve(path);
        Files.createDirectories(file.getParent());
        return Files.writeString(file, token);
    }

    private Download download() {
        return Download.from(hub, cache, progress);
    }

    private Stream<String> sentToHub() {
        return hub.hubRequests.stream().map(FakeHub.Request::authorization);
    }

    @ParameterizedTest
    @CsvSource({
        "HF_TOKEN=, secret-default",
        "XDG_CACHE_HOME=$HOME/xdg, secret-xdg",
        "XDG_CACHE_HOME=$HOME/xdg HF_HOME=$HOME/hf, secret-home",
        "HF_HOME=~/hf, secret-home",
        "HF_HOME=$HOME/hf HF_TOKEN_PATH=$HOME/file, secret-file",
        "HF_TOKEN_PATH=$HOME/file HUGGING_FACE_HUB_TOKEN=older, older",
        "HUGGING_FACE_HUB_TOKEN=older HF_TOKEN=given, given",
        "HF_HUB_DISABLE_IMPLICIT_TOKEN=1 HF_TOKEN=given, given",
        "HF_HUB_DISABLE_IMPLICIT_TOKEN=True,",
        "HF_HOME=$HOME/nowhere,",
        "HF_TOKEN_PATH=$HOME/blank,"
    })
    void theTokenIsFoundWhereTheHubsClientLooksAndGoesToTheHubAlone(String variables, String expected)
            throws IOException {
        store("xdg/huggingface/token", "secret-xdg");
        store("hf/token", " secret-home\r\n");
        store("file", "secret-file");
        store("blank", "\n");
        for (String variable : variables.split(" ", -1)) {
            String[] parts = variable.split("=", -1);
            hub.environment.put(parts[0], parts[1].replace("$HOME", home.toString()));
        }
        download();
        assertThat(sentToHub()).containsOnly(expected == null ? null : "Bearer " + expected);
        assertThat(hub.fileRequests).extracting(FakeHub.Request::authorization).containsOnlyNulls();
    }

    @Test
    void anExpiredLoginDoesNotStopAPublicDownload() {
        hub.listRefusals.add(new Refusal(401, Map.of()));
        download();
        assertThat(sentToHub()).containsExactly("Bearer secret-default", null, null);
        assertThat(progress.toString(UTF_8))
                .contains("refused the token in " + home)
                .doesNotContain("secret");
    }

    @Test
    void aRefusalSaysWhereTheTokenCameFromButNotWhatItIs() {
        hub.environment.put("HF_TOKEN", "secret");
        hub.listRefusals.add(new Refusal(401, Map.of()));
        assertThatExceptionOfType(HubException.class)
                .isThrownBy(this::download)
                .withMessageContainingAll("401", "the token in HF_TOKEN")
                .withMessageNotContaining("secret");
    }

    @Test
    void aDamagedTokenFileStopsADownload() throws IOException {
        Path file = store(".cache/huggingface/token", "secret\nsecond line");
        assertThatExceptionOfType(HubException.class)
                .isThrownBy(this::download)
                .withMessageContainingAll(file.toString(), "hf auth login")
                .withMessageNotContaining("secret");
    }
}
