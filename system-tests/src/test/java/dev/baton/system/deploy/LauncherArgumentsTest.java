package dev.baton.system.deploy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.baton.system.stack.Service;
import dev.baton.testing.Suite;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What the launcher and {@code scripts/baton} hand to each JVM, with a stand-in for Java that prints it. */
class LauncherArgumentsTest {
    private static final String JAVA = """
            #!/bin/sh
            case $* in
              -version) echo 'openjdk version "17.0.1"' ;;
              -XshowSettings*) [ -z "$BEHIND_SHIM" ] || echo "    java.home = $BEHIND_SHIM" >&2 ;;
              *ListGpus) [ "$GPUS" != broken ] && echo '[gc] Using Serial' && printf '%s\\n' $GPUS ;;
              *FileValues*) echo '[gc] Using Serial' && printf '%s\\n' $FILED ;;
              *FetchModel*) for model; do :; done; echo "fetched <$model>" >&2 ;;
              *) printf '%s\\n' "$@" "share=$BATON_GPU_SHARE" started && exec sleep 300 ;;
            esac
            """;

    private final Map<String, String> environment = new HashMap<>();
    private String output;

    @TempDir
    Path root;

    @BeforeEach
    void makeACheckout() throws IOException {
        Path scripts = Files.createDirectory(root.resolve("scripts"));
        for (String name : List.of("run-local.sh", "baton")) {
            Files.copy(Suite.projectRoot().resolve("scripts").resolve(name), scripts.resolve(name));
        }
        Files.createSymbolicLink(scripts.resolve("lib"), Suite.projectRoot().resolve("scripts/lib"));
        program("scripts/install-llama.sh", "#!/bin/sh\necho '%s'\n".formatted(root.resolve("llama home")));
        program("real/java", JAVA);
        Files.createSymbolicLink(Files.createDirectory(root.resolve("bin")).resolve("java"), Path.of("../real/java"));
        for (String role : List.of("frontend", "prefill", "decode")) {
            Files.createFile(Files.createDirectories(root.resolve("lib")).resolve(role + "-service.jar"));
        }
        environment.putAll(Map.of("JAVA_HOME", root.toString(), "BATON_SKIP_BUILD", "1", "GPUS", ""));
    }

    /** A share is given for each worker, prefill first; a dash is none. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            ''             | 1 | 1 |                                              | - -
            broken         | 1 | 1 |                                              | - -
            G0             | 1 | 1 |                                              | G0 G0
            G0 G1          | 1 | 1 |                                              | G0 G1
            G0 G1          | 2 | 3 |                                              | G0 G1 G0 G1 G0
            G0 G1 G2 G3    | 1 | 1 |                                              | G0,G1 G2,G3
            G0 G1 G2 G3 G4 G5 | 2 | 2 |                                           | G0 G1 G2,G3 G4,G5
            G0 G1          | 0 | 1 | --prefill-set=baton.engine.devices=G0        | G0,G1
            G0 G1          | 1 | 1 | --set=baton.engine.devices=G0                | - -
            G0 G1          | 1 | 1 | --decode-set=baton.engine.devices=none       | G0,G1 -
            G0 G1 G10 G11  | 1 | 2 | --prefill-set=baton.engine.devices=G10,G0    | - G1 G11
            G0 G1          | 1 | 2 | --prefill-set=baton.engine.devices=G0,G1     | - G0 G1
            """)
    void gpusAreDealtOut(String gpus, int prefill, int decode, String option, String shares) {
        environment.put("GPUS", gpus);

        launch(prefill, decode, option == null ? new String[0] : new String[] {option});

        List<String> workers = Stream.concat(names("prefill", prefill), names("decode", decode))
                .toList();
        assertThat(workers.stream().flatMap(worker -> values(worker, "share").stream()))
                .containsExactly(shares.replace("-", "").split(" ", -1));
    }

    @Test
    void aRolesSettingWinsAndEachNameComesOnce() {
        launch(
                1,
                1,
                "--decode-set",
                "baton.engine.kvType=q4_0",
                "--set",
                "baton.engine.kv-type=f32",
                "--set=baton.engine.kv-type=q8_0",
                "--prefill-set",
                "baton.engine.threads=7",
                "--threads",
                "3",
                "--frontend-set",
                "baton.api.chat-template=my  $HOME/* 'a=b'.jinja");

        assertThat(values("prefill-1", "--baton.engine.kv-type")).containsExactly("q8_0");
        assertThat(values("decode-1", "--baton.engine.kvType")).containsExactly("q4_0");
        assertThat(values("decode-1", "--baton.engine.kv-type")).isEmpty();
        assertThat(values("prefill-1", "--baton.engine.threads")).containsExactly("7");
        assertThat(values("decode-1", "--baton.engine.threads")).containsExactly("3");
        assertThat(values("frontend", "--baton.api.chat-template")).containsExactly("my  $HOME/* 'a=b'.jinja");
        assertThat(values("decode-1", "--baton.api.chat-template")).isEmpty();
    }

    @Test
    void settingsThatTheLauncherActsOnReachIt() {
        environment.put("BATON_WORKER_TRANSFER_PORT", "9001");

        launch(
                2,
                2,
                "--prefill-set=baton.worker.port=8100",
                "--decode-set=baton.worker.port=8200",
                "--decode-set=baton.worker.bind-address=::1",
                "--decode-set=baton.worker.id=box",
                "--decode-set=baton.model=hf:a/b",
                "--frontend-set=baton.discovery.urls=http://127.0.0.2:1");

        assertThat(values("frontend", "--baton.discovery.urls"))
                .containsExactly("http://127.0.0.2:1,http://127.0.0.1:8100,http://127.0.0.1:8102,"
                        + "http://[::1]:8200,http://[::1]:8202");
        assertThat(values("decode-2", "--baton.worker.port")).containsExactly("8202");
        assertThat(values("decode-2", "--baton.worker.transfer-port")).containsExactly("9007");
        assertThat(values("decode-2", "--baton.worker.id")).containsExactly("box-decode-2");
        assertThat(output.lines().filter(line -> line.startsWith("fetched")))
                .containsExactly("fetched <>", "fetched <hf:a/b>");
    }

    @Test
    void aFileRanksBelowTheEnvironmentAndKeepsItsOwnUrls() throws IOException {
        Path file = Files.createFile(root.resolve("my settings.yaml"));
        environment.put("BATON_WORKER_PORT", "8100");
        environment.put("FILED", "baton.worker.port=9100 baton.worker.bind-address=::1 baton.discovery.dns=far:1");

        launch(1, 1, "--config", file.toString());

        assertThat(List.of("frontend", "prefill-1", "decode-1"))
                .allSatisfy(
                        service -> assertThat(values(service, "--baton.config")).containsExactly(file.toString()));
        assertThat(values("frontend", "--baton.discovery.dns")).containsExactly("far:1,[::1]:8100,[::1]:8102");
        assertThat(values("frontend", "--baton.discovery.urls")).isEmpty();
        assertThat(values("decode-1", "--baton.worker.bind-address")).isEmpty();
    }

    /** Not on 127.0.0.1, where a developer's own workers may have those ports. */
    @Test
    void aRolesFirstWorkerTakesItsUsualPortIfTheFileListsThat() throws IOException {
        environment.put("FILED", "baton.worker.bind-address=127.0.0.9 baton.discovery.urls=http://127.0.0.9:8200/");

        launch(1, 2, "--config", Files.createFile(root.resolve("baton.yaml")).toString());

        assertThat(values("frontend", "--baton.discovery.dns"))
                .singleElement()
                .asString()
                .matches("127.0.0.9:\\d{5},127.0.0.9:8200,127.0.0.9:\\d{5}");
    }

    @Test
    void workersAreLeftToSizeThemselves() {
        launch(1, 1);

        assertThat(List.of("prefill-1", "decode-1"))
                .allSatisfy(worker -> assertThat(linesOf(worker).filter(line -> line.startsWith("--baton.")))
                        .map(line -> line.split("=")[0])
                        .containsExactlyInAnyOrder(
                                "--baton.worker.id", "--baton.worker.port", "--baton.worker.transfer-port"));
    }

    @ParameterizedTest
    @CsvSource({
        "'', --threads=1, 1",
        "'', --set=baton.tls.directory=tls, 0",
        "G0, --threads=1, 0",
        "G0, --set=baton.engine.devices=G0, 0",
        "G0, --set=baton.engine.devices=none, 1"
    })
    void theOptimisingCompilerIsOffOnlyWhereTheModelNeedsTheCores(String gpus, String option, int limits) {
        environment.put("GPUS", gpus);

        launch(1, 1, option);

        assertThat(values("decode-1", "-XX:TieredStopAtLevel")).hasSize(limits);
    }

    @ParameterizedTest
    @CsvSource({"'', real/java", "jdk, jdk/bin/java"})
    void whatLoadsLlamaStartsThroughItsLoaderEvenBehindAShim(String home, String program) throws IOException {
        program("jdk/bin/java", JAVA);
        environment.put("BEHIND_SHIM", home.isEmpty() ? "" : root.resolve(home).toString());
        program("llama home/loader", "#!/bin/sh\necho \"loaded=$1\" >&2\nexec \"$@\"\n");
        String java = root.resolve(program).toRealPath().toString();

        launch(1, 1, "--model=synthetic:tiny");

        assertThat(values("prefill-1", "loaded")).containsExactly(java);
        assertThat(values("decode-1", "loaded")).containsExactly(java);
        assertThat(values("frontend", "loaded")).isEmpty();
        assertThat(output.lines()).as("the listing of GPUs").containsOnlyOnce("loaded=" + java);
    }

    private void launch(int prefill, int decode, String... options) {
        Path script = root.resolve("scripts/run-local.sh");
        try (Command launcher = Command.start(
                environment, script, "--port", Service.freePort(), "--prefill", prefill, "--decode", decode, options)) {
            await().atMost(Service.PATIENCE)
                    .failFast(() -> assertThat(launcher.handle().isAlive())
                            .as(launcher::output)
                            .isTrue())
                    .until(() -> launcher.output()
                                    .lines()
                                    .filter(line -> line.endsWith("| started"))
                                    .count()
                            > prefill + decode);
            output = launcher.output();
            launcher.handle().destroy();
            launcher.status();
        }
    }

    private static Stream<String> names(String role, int count) {
        return Stream.iterate(1, n -> n + 1).limit(count).map(n -> role + "-" + n);
    }

    private Stream<String> linesOf(String service) {
        return output.lines().filter(line -> line.startsWith(service + " ")).map(line -> line.split("\\| ", 2)[1]);
    }

    private List<String> values(String service, String name) {
        return linesOf(service)
                .filter(line -> line.startsWith(name + "="))
                .map(line -> line.substring(name.length() + 1))
                .toList();
    }

    private void program(String path, String text) throws IOException {
        Files.createDirectories(root.resolve(path).getParent());
        assertThat(Files.writeString(root.resolve(path), text).toFile().setExecutable(true))
                .isTrue();
    }
}
