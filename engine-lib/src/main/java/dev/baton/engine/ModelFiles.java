package dev.baton.engine;

import java.nio.file.Path;
import java.util.List;

/**
 * A model on this machine.
 *
 * @param name what clients call it
 * @param paths its GGUF file, or the parts of a split one in order
 * @param digest a SHA-256 of the files' contents, in hexadecimal
 */
public record ModelFiles(String name, List<Path> paths, String digest) {
    public ModelFiles {
        paths = List.copyOf(paths);
    }
}
