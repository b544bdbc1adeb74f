package dev.baton.engine;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Finds libllama in an installed prefix, a build tree or a flat folder. */
final class LlamaHome {
    private static final List<String> FOLDERS = List.of("", "lib", "lib64", "bin", "build/bin");
    private static final Pattern LIBRARY = Pattern.compile("libllama\\.(.+\\.)?(so|dylib)(\\.[0-9.]+)?");

    private LlamaHome() {}

    static Path configured() {
        return CacheFolder.variable("LLAMA_HOME")
                .orElseGet(() -> CacheFolder.path().resolve("llama/current"));
    }

    static Optional<Path> library(Path home) {
        return FOLDERS.stream()
                .flatMap(folder -> libraryIn(home.resolve(folder)).stream())
                .findFirst();
    }

    private static Optional<Path> libraryIn(Path folder) {
        try (Stream<Path> files = Files.list(folder.toRealPath())) {
            return files.filter(file ->
                            LIBRARY.matcher(String.valueOf(file.getFileName())).matches())
                    .filter(Files::isRegularFile)
                    .sorted()
                    .findFirst();
        } catch (IOException notAFolder) {
            return Optional.empty();
        }
    }
}
