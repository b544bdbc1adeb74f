package dev.baton.engine;

import dev.baton.hub.CacheFolder;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/**
 * The llama.cpp in use.
 *
 * @param stateFormat equal for two builds only if each can read the other's exported KV
 * @param kernels the features that its backends were compiled with, such as {@code AVX2}
 */
public record BuildInfo(String version, String stateFormat, List<String> kernels, List<String> devices) {
    /** The names in llama.cpp's "CPU : SSE3 = 1 | AVX = 1 |". */
    static List<String> kernels(String systemInfo) {
        return Arrays.stream(systemInfo.split("\\|"))
                .map(String::strip)
                .filter(feature -> !feature.isEmpty() && !feature.endsWith("= 0"))
                .map(feature -> feature.replaceFirst("^CPU : ", "").replaceFirst(" = 1$", ""))
                .toList();
    }

    /** A warning and its remedy, if a CPU with these flags could run faster kernels than this build has. */
    Optional<String> slowKernelWarning(List<String> cpuFlags) {
        if (!cpuFlags.contains("avx2") || kernels.containsAll(List.of("AVX2", "LLAMAFILE"))) {
            return Optional.empty();
        }
        String problem = kernels.contains("AVX2")
                ? "This llama.cpp was built without LLAMAFILE, so the CPU reads prompts at about half its speed."
                : "This CPU has AVX2, but this llama.cpp was built without it, so generation on the CPU is several"
                        + " times slower than it could be.";
        return Optional.of(problem + " Install cmake and a C++ compiler, unset LLAMA_HOME, delete "
                + CacheFolder.path().resolve("llama") + " and run scripts/install-llama.sh.");
    }
}
