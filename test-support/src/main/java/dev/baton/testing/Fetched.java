package dev.baton.testing;

import java.nio.file.Files;
import java.nio.file.Path;

/** What the scripts in {@code scripts/test-deps} have put into the cache. */
public final class Fetched {
    private Fetched() {}

    /** The file or folder at this path within the cache; {@link Suite#require}s that it is there. */
    public static Path path(String relative) {
        String xdg = variable("XDG_CACHE_HOME", variable("HOME", System.getProperty("user.home")) + "/.cache");
        Path path = Path.of(variable("BATON_CACHE", xdg + "/baton"), relative);
        Suite.require(Files.exists(path), path + " is missing; scripts/test.sh --all fetches it");
        return path;
    }

    private static String variable(String name, String otherwise) {
        String value = System.getenv(name);
        return value == null || value.isEmpty() ? otherwise : value;
    }
}
