package dev.baton.transfer.binding;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.testing.Suite;
import dev.baton.transfer.spi.Allocation;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

class HostMemoryTest {
    @Test
    void onlyMemoryThatFillsAHugePageAsksForThem() throws IOException {
        Suite.require(Files.exists(Path.of("/sys/kernel/mm/transparent_hugepage")), "the kernel has no huge pages");
        try (Allocation large = HostMemory.allocate(2 << 20);
                Allocation small = HostMemory.allocate(1 << 20)) {
            assertThat(flagsAt(large.address())).contains("hg");
            assertThat(flagsAt(small.address())).doesNotContain("hg");
        }
    }

    private static List<String> flagsAt(long address) throws IOException {
        return Files.readAllLines(Path.of("/proc/self/smaps")).stream()
                .map(line -> List.of(line.split("[- ]")))
                .dropWhile(words ->
                        !words.get(0).matches("\\p{XDigit}+") || Long.parseUnsignedLong(words.get(1), 16) <= address)
                .filter(words -> words.get(0).equals("VmFlags:"))
                .findFirst()
                .orElseThrow();
    }
}
