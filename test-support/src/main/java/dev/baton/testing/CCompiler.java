package dev.baton.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Asks the C compiler, so that a binding is checked against real headers. */
public final class CCompiler {
    private CCompiler() {}

    /**
     * Fails unless each constant expression, such as {@code offsetof(struct x, y)}, has its expected value.
     *
     * @param flags extra compiler flags, such as include folders
     */
    public static void assertConstants(String header, Map<String, ? extends Number> expected, String... flags)
            throws IOException, InterruptedException {
        if (expected.isEmpty()) {
            throw new AssertionError("Nothing to check in " + header);
        }
        var source = new StringBuilder("#include <stddef.h>\n#include <" + header + ">\n");
        expected.forEach((expression, value) -> source.append(
                "_Static_assert((%s) == %dLL, \"%1$s is not %2$d\");\n".formatted(expression, value.longValue())));
        Path file = Files.createTempFile("layout", ".c");
        try {
            Files.writeString(file, source);
            var arguments = new ArrayList<>(List.of(flags));
            arguments.addAll(List.of("-fsyntax-only", file.toString()));
            run(arguments);
        } finally {
            Files.delete(file);
        }
    }

    /** Runs {@code cc}, and fails with its output if it does. */
    public static void run(List<String> arguments) throws IOException, InterruptedException {
        Suite.requireProgram("cc");
        var command = new ArrayList<>(List.of("cc"));
        command.addAll(arguments);
        Process compiler = new ProcessBuilder(command).redirectErrorStream(true).start();
        String output = new String(compiler.getInputStream().readAllBytes(), UTF_8);
        if (compiler.waitFor() != 0) {
            throw new AssertionError(output);
        }
    }
}
