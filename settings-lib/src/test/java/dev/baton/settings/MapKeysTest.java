package dev.baton.settings;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;

class MapKeysTest {
    record Model(String engine, String apiKey, List<String> decode) {}

    @Test
    void aKeyKeepsItsSlashesAndDotsInAFileAndInAFlag(@TempDir Path folder) throws IOException {
        Path file = Files.writeString(folder.resolve("mine.yaml"), """
                baton:
                  models:
                    Qwen/Qwen2.5-7B:
                      engine: vllm
                      decode: [a, b]
                    "[old/way]":
                      engine: sglang
                    plain-one:
                      engine: trtllm
                """);
        var application = new SpringApplication(Object.class);
        application.setWebApplicationType(WebApplicationType.NONE);

        try (var context = application.run(
                "--spring.config.additional-location=" + file, "--baton.models.Qwen/Qwen2.5-7B.apiKey=k")) {
            assertThat(Binder.get(context.getEnvironment())
                            .bind("baton.models", Bindable.mapOf(String.class, Model.class))
                            .get())
                    .containsOnly(
                            Map.entry("Qwen/Qwen2.5-7B", new Model("vllm", "k", List.of("a", "b"))),
                            Map.entry("old/way", new Model("sglang", null, null)),
                            Map.entry("plain-one", new Model("trtllm", null, null)));
        }
    }
}
