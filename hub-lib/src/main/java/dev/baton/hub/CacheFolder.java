package dev.baton.hub;

import java.nio.file.Path;
import java.util.Optional;

/** Where Baton keeps what it installs, downloads and derives. The scripts choose the same folder. */
public final class CacheFolder {
    private CacheFolder() {}

    public static Path path() {
        return variable("BATON_CACHE")
                .orElseGet(() -> variable("XDG_CACHE_HOME")
                        .orElseGet(() -> variable("HOME")
                                .orElse(Path.of(System.getProperty("user.home")))
                                .resolve(".cache"))
                        .resolve("baton"))
                .toAbsolutePath();
    }

    public static Optional<Path> variable(String name) {
        return Optional.ofNullable(System.getenv(name))
                .filter(value -> !value.isEmpty())
                .map(Path::of);
    }
}
