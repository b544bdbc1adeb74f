package dev.baton.settings;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.baton.testing.Suite;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Import;

@ExtendWith(OutputCaptureExtension.class)
class ConfigFileTest {
    @TempDir
    private Path folder;

    @ConfigurationProperties("baton.api")
    record Api(Map<String, Tenant> tenants) {}

    record Tenant(String key) {}

    @EnableConfigurationProperties(Api.class)
    @Import(TenantMentions.class)
    static class Service {}

    private static ConfigurableApplicationContext start(String... arguments) {
        var application = new SpringApplication(Service.class);
        application.setWebApplicationType(WebApplicationType.NONE);
        return application.run(arguments);
    }

    private String config(String name, String text) throws IOException {
        return "--baton.config=" + Files.writeString(folder.resolve(name), text);
    }

    @ParameterizedTest
    @ValueSource(strings = {"baton.yaml", "BATON.YML", "baton.yaml.txt", "baton", "a b, c (1).yaml"})
    void theFileIsYamlWhateverItIsCalled(String name) throws IOException {
        try (var context = start(config(name, "\uFEFFbaton:\r\n  model: ~/m.gguf\r\n"))) {
            assertThat(context.getEnvironment().getProperty("baton.model"))
                    .isEqualTo(System.getProperty("user.home") + "/m.gguf");
        }
    }

    @Test
    void aKeyStaysAsItWasTypedThoughYamlTakesItForSomethingElse() throws IOException {
        List<String> keys = List.of("0123", "1e5", "0x1F", "1_000", "12:30", "no", "1.50", "~/a");
        String tenants = IntStream.range(0, keys.size())
                .mapToObj(i -> "  t%d:\n    key: %s\n".formatted(i, keys.get(i)))
                .collect(Collectors.joining());

        try (var context = start(config("a.yaml", "baton.api.tenants:\n" + tenants + "  a.b@c:\n    key: 007\n"))) {
            assertThat(context.getBean(Api.class).tenants().values())
                    .extracting(Tenant::key)
                    .containsAll(keys)
                    .contains("007");
        }
    }

    @Test
    void aMissingFileOrAMisplacedKeyStopsStartUpWithTheCauseAndWithoutTheKey(CapturedOutput log) throws IOException {
        String misplaced = config("a.yaml", "baton.api.tenants:\n  ann: hunter2\n");

        assertThatThrownBy(() -> start(misplaced)).isInstanceOf(RuntimeException.class);
        assertThatThrownBy(() -> start(misplaced + "x")).hasMessageContaining("a.yamlx', which does not exist");
        assertThat(log.getAll()).contains("baton.api.tenants.ann is a heading").doesNotContain("hunter2");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "baton: {api: , tenants: {ann: {key: k}}}",
                "baton.api: {tenants: , ann: {key: k}}",
                "api.tenants.ann.key: k",
                "baton.api.tenants.ann.kye: k"
            })
    void aTenantInTheWrongPlaceIsStillNoticed(String text) throws IOException {
        try (var context = start(config("a.yaml", text))) {
            assertThat(context.getBean(TenantMentions.class).any()).isTrue();
        }
    }

    @Test
    void theSampleHasOnlyRealSettingsAsItStandsAndWithEveryExampleTurnedOn(CapturedOutput log) throws IOException {
        String sample = Files.readString(Suite.projectRoot().resolve("config/baton.yaml"));
        String whole = sample.replaceAll("(?m)^( +)# ( *[\\w-]+:( .*)?)$", "$1$2");

        try (var context = start(config("sample.yaml", sample))) {
            assertThat(context.getBean(TenantMentions.class).any()).isFalse();
        }
        try (var context = start(config("whole.yaml", whole))) {
            assertThat(context.getBean(Api.class).tenants()).containsKeys("ops", "alice");
        }
        assertThat(log.getAll()).doesNotContain("at line");
    }
}
