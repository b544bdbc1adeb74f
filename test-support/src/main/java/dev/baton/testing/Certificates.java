package dev.baton.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Certificates as a user gets them, from {@code scripts/make-certificates.sh}. */
public final class Certificates {
    private Certificates() {}

    /** Returns the folder. The CA's key lies beside it. */
    public static Path make(Path folder, String... options) {
        var command = new ArrayList<>(List.of(
                Suite.projectRoot().resolve("scripts/make-certificates.sh").toString(), folder.toString()));
        command.addAll(List.of(options));
        run(Suite.projectRoot(), command);
        return folder;
    }

    /** Has the folder's CA replace {@code tls.crt} with one that the script would not make. -1 days has expired. */
    public static Path signAgain(Path folder, String name, int days) throws IOException {
        Files.writeString(folder.resolve("extensions"), "subjectAltName = DNS:" + name);
        String script = "openssl req -new -key tls.key -subj /CN=test | openssl x509 -req -extfile extensions"
                + " -CA ca.crt -CAkey \"$0\" -set_serial 1 -days $1 -out tls.crt";
        run(folder, List.of("sh", "-c", script, folder + "-ca.key", Integer.toString(days)));
        return folder;
    }

    private static void run(Path where, List<String> command) {
        Suite.requireProgram("openssl");
        try {
            Process process = new ProcessBuilder(command)
                    .directory(where.toFile())
                    .redirectErrorStream(true)
                    .start();
            String said = new String(process.getInputStream().readAllBytes(), UTF_8);
            if (process.onExit().join().exitValue() != 0) {
                throw new IllegalStateException(said);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
