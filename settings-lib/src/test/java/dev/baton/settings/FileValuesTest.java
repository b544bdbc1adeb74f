package dev.baton.settings;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FileValuesTest {
    @TempDir
    Path folder;

    @Test
    void readsValuesAsSpringWould() throws IOException {
        String file = """
                server.port: ${NO_SUCH_VARIABLE:9000}
                baton:
                  model: my models/a,b.gguf
                  worker: {bindAddress: "::1"}
                  discovery:
                    dns:
                      - a:1
                      - b:2
                """;

        assertThat(lines(
                        file,
                        "server.port",
                        "server.address",
                        "baton.model",
                        "baton.worker.bind-address",
                        "baton.discovery.dns"))
                .containsExactly(
                        "server.port=9000",
                        "baton.model=my models/a,b.gguf",
                        "baton.worker.bind-address=::1",
                        "baton.discovery.dns=a:1,b:2");
    }

    @Test
    void saysOfSecretsAndHeadingsOnlyThatTheyAreGiven() throws IOException {
        String file = """
                baton:
                  cluster-token: ""
                  models:
                  api:
                    keys: [secret]
                    tenants: {ann: {key: secret}}
                """;

        assertThat(lines(file, "baton.cluster-token", "baton.models", "baton.api.keys", "baton.api.tenants"))
                .containsExactly("baton.api.keys=given", "baton.api.tenants=given");
    }

    private List<String> lines(String text, String... names) throws IOException {
        return FileValues.lines(Files.writeString(folder.resolve("baton.yaml"), text), List.of(names));
    }
}
