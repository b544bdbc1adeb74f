package dev.baton.settings;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatRuntimeException;

import dev.baton.testing.Suite;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.boot.Banner;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.core.env.StandardEnvironment;

/** Starts an empty Spring application, which finds the warning as a service does, and reads its log. */
@ExtendWith(OutputCaptureExtension.class)
class UnknownSettingsTest {
    private final Map<String, Object> variables = new HashMap<>();
    private final Map<String, Object> systemProperties = new HashMap<>();
    private final CapturedOutput output;

    @TempDir
    Path folder;

    UnknownSettingsTest(CapturedOutput output) {
        this.output = output;
    }

    @Test
    void eachSourceGetsAWarningInItsOwnSpelling() throws IOException {
        variables.put("BATON_ENGINE_KV_TYP", "q8_0");
        variables.put("BATON_SKIP_BIULD", "1");
        variables.put("SPRING_APPLICATION_JSON", "{\"baton\": {\"modle\": \"m\"}}");
        systemProperties.put("baton.routing.polcy", "round-robin");

        assertThat(warnings("--baton.threads=2", yaml("baton:\n  engine:\n    contxt: 4096\n")))
                .containsExactlyInAnyOrder(
                        "baton.threads on the command line is ignored. Did you mean baton.engine.threads?",
                        "baton.modle in spring.application.json is ignored. Did you mean baton.model?",
                        "baton.routing.polcy among the JVM's -D flags is ignored. Did you mean baton.routing.policy?",
                        "BATON_ENGINE_KV_TYP in the environment is ignored. Did you mean BATON_ENGINE_KV_TYPE?",
                        "BATON_SKIP_BIULD in the environment is ignored. Did you mean BATON_SKIP_BUILD?",
                        "baton.engine.contxt at line 3 of mine.yaml is ignored. Did you mean baton.engine.context?");
    }

    @Test
    void noSettingOfAnyRoleIsAMistake() {
        List<Setting> settings = Catalogue.load().settings();
        settings.forEach(setting -> variables.put(setting.variable(), ""));

        assertThat(warnings(settings.stream()
                        .map(setting -> "--" + setting.name() + (setting.list() ? "[0]=" : "="))
                        .toArray(String[]::new)))
                .isEmpty();
    }

    @Test
    void aVariableMayUseAKeyOfSeveralWordsOnlyIfAnotherSourceHasIt() throws IOException {
        variables.put("BATON_MODELS_QWEN3_8B_API_KEY", "k");
        variables.put("BATON_MODELS_QWEN3_4B_API_KEY", "k");

        assertThat(warnings(yaml("baton.models.qwen3-8b.engine: vllm")))
                .singleElement()
                .asString()
                .startsWith("BATON_MODELS_QWEN3_4B_API_KEY")
                .endsWith("NAME has only letters and digits.");
    }

    @Test
    void aHeadingMayBeEmptyButTakesNoValue() throws IOException {
        assertThat(warnings(yaml("""
                baton:
                  engine:
                    # threads: 2
                  routing: {}
                  discovery:
                    urls: [http://a:1, http://b:2]
                    dns: []
                  transfer: tcp
                """))).singleElement().asString().startsWith("baton.transfer at line 8 ");
    }

    @Test
    void aHeadingThatLostItsIndentIsNoticed() throws IOException {
        assertThat(warnings(yaml("baton:\nengine:\n  context: 512\nserver.port: 1\n")))
                .containsExactly(
                        "engine.context at line 3 of mine.yaml is ignored. Did you mean baton.engine.context?");
    }

    @Test
    void aFileThatIsNotYamlGetsItsLineButNeitherAQuoteNorAStackTrace() throws IOException {
        String tabbed = yaml("baton:\n\tcluster-token: hunter2\n");
        assertThatRuntimeException().isThrownBy(() -> warnings(tabbed));
        Files.writeString(folder.resolve("mine.yaml"), "baton.model: café.gguf", StandardCharsets.ISO_8859_1);
        assertThatRuntimeException().isThrownBy(() -> warnings(tabbed));

        assertThat(output).contains("line 2, column 1", "is not UTF-8").doesNotContain("hunter2", "\tat ");
    }

    @Test
    void whatKubernetesInjectsIsNoMistake() {
        Stream.of("SERVICE_HOST", "SERVICE_PORT", "SERVICE_PORT_HTTP", "PORT", "PORT_80_TCP", "PORT_80_TCP_ADDR")
                .forEach(suffix -> {
                    variables.put("BATON_" + suffix, "1");
                    variables.put("BATON_DECODE_TCP_" + suffix, "1");
                });
        variables.put("BATON_WORKR_PORT", "1");
        variables.put("BATONS", "another program's");

        assertThat(warnings()).singleElement().asString().startsWith("BATON_WORKR_PORT ");
    }

    @Test
    void everyVariableThatTheScriptsAndManifestsNameIsKnown() throws IOException {
        Pattern variable = Pattern.compile("\\bBATON_[A-Z0-9_]*[A-Z0-9]\\b");
        for (String top : List.of(
                "scripts",
                "docker",
                "kubernetes",
                "hub-lib/src/main",
                "engine-lib/src/main",
                "transfer-lib/src/main")) {
            try (Stream<Path> files = Files.find(
                    Suite.projectRoot().resolve(top), 20, (path, file) -> file.isRegularFile() && !isInstalled(path))) {
                for (Path file : files.toList()) {
                    variable.matcher(Files.readString(file, StandardCharsets.ISO_8859_1))
                            .results()
                            .map(MatchResult::group)
                            .forEach(name -> variables.put(name, ""));
                }
            }
        }

        assertThat(variables).containsKey("BATON_CACHE");
        assertThat(warnings())
                .as("Add these to the variables in catalogue.yaml")
                .isEmpty();
    }

    @Test
    void noValueIsLoggedEvenWhenASlipMadeItPartOfTheName() throws IOException {
        variables.put("BATON_CLUSTER_TOKN", "hunter2");
        systemProperties.put("baton.api.kyes:hunter2", "");

        assertThat(warnings("--baton.api.key=hunter2", "--baton.clusterToken-hunter2", yaml("""
                        baton.api.keys:
                          hunter2: alice
                        baton: {cluster-tokn hunter2}
                        """)))
                .hasSize(6)
                .allMatch(warning ->
                        warning.matches(".* mean (baton.api.keys|baton.cluster-token|BATON_CLUSTER_TOKEN)\\?"));
        assertThat(output).doesNotContain("hunter2");
    }

    @Test
    void anOddNameDoesNotStopStartUp() {
        List<String> names =
                List.of("baton", "baton.", "baton..x", "baton.[", "baton.a]", "baton.%s{}", "baton.é", "baton.0");
        names.forEach(name -> variables.put(name, "1"));

        assertThat(warnings(names.stream().map(name -> "--" + name + "=1").toArray(String[]::new)))
                .hasSizeGreaterThan(names.size());
    }

    @Test
    void aBareNumberThatIsReadAsMillisecondsGetsAWarningUnlessThatIsItsUsualUnit() throws IOException {
        variables.put("SERVER_NETTY_IDLE_TIMEOUT", "75");
        variables.put("STALL", "30");

        assertThat(warnings("--baton.routing.resume-timeout=20", yaml("""
                        baton.models.Qwen/Qwen2.5-7B.stall-timeout: ${STALL}
                        baton.api.keep-alive: 5
                        baton.routing: {silence-timeout: 5s, progress-timeout: 0, max-requests: 8}
                        baton.worker.drain-timeout: 20
                        baton.engine.max-gap: 100
                        """)))
                .map(line -> line.substring(line.indexOf(" : ") + " : ".length()))
                .containsExactlyInAnyOrder(
                        "baton.routing.resume-timeout on the command line has no unit, so it is read as 20 ms."
                                + " For seconds, write 20s.",
                        "SERVER_NETTY_IDLE_TIMEOUT in the environment has no unit, so it is read as 75 ms."
                                + " For seconds, write 75s.",
                        "baton.models[Qwen/Qwen2.5-7B].stall-timeout at line 1 of mine.yaml has no unit, so it is read"
                                + " as 30 ms. For seconds, write 30s.",
                        "baton.api.keep-alive at line 2 of mine.yaml has no unit, so it is read as 5 ms."
                                + " For seconds, write 5s.");
    }

    private static boolean isInstalled(Path path) {
        return Suite.projectRoot().relativize(path).toString().matches(".*/(node_modules|target|\\.venv)/.*");
    }

    private String yaml(String text) throws IOException {
        return "--spring.config.additional-location=" + Files.writeString(folder.resolve("mine.yaml"), text);
    }

    private List<String> warnings(String... arguments) {
        var application = new SpringApplication(Object.class);
        application.setBannerMode(Banner.Mode.OFF);
        application.setEnvironment(new StandardEnvironment() {
            @Override
            public Map<String, Object> getSystemEnvironment() {
                return variables;
            }

            @Override
            public Map<String, Object> getSystemProperties() {
                return systemProperties;
            }
        });
        application.run(arguments).close();
        return output.getOut()
                .lines()
                .filter(line -> line.contains(" WARN "))
                .map(line -> line.replaceFirst(".*Unknown setting ", ""))
                .toList();
    }
}
