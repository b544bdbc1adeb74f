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

    @Test
    void aSharedFileGetsHugePagesInEveryMappingAndKeepsItsSize() throws IOException {
        Suite.require(sharesHugePages(), "shared huge pages need Linux 6.1, and must not be denied");
        long size = (8 << 20) + 16;
        try (SharedFile file = SharedFile.createIn(Path.of("/dev/shm"), size);
                Allocation first = file.map(size);
                Allocation second = file.map(size)) {
            assertThat(Files.size(Path.of("/proc/self/fd/" + file.descriptor())))
                    .isEqualTo(size);
            assertThat(hugeKibAt(first.address())).isPositive();
            assertThat(hugeKibAt(second.address())).isPositive();
        }
    }

    private static boolean sharesHugePages() throws IOException {
        Path setting = Path.of("/sys/kernel/mm/transparent_hugepage/shmem_enabled");
        if (!Files.exists(setting) || Files.readString(setting).contains("[deny]")) {
            return false;
        }
        String[] version = System.getProperty("os.version").split("\\D", -1);
        return Integer.parseInt(version[0]) * 1000 + Integer.parseInt(version[1]) >= 6001;
    }

    private static long hugeKibAt(long address) throws IOException {
        return Long.parseLong(lineAt(address, "ShmemPmdMapped:").get(1));
    }

    private static List<String> flagsAt(long address) throws IOException {
        return lineAt(address, "VmFlags:");
    }

    private static List<String> lineAt(long address, String field) throws IOException {
        return Files.readAllLines(Path.of("/proc/self/smaps")).stream()
                .map(line -> List.of(line.split("[- ]+")))
                .dropWhile(words ->
                        !words.get(0).matches("\\p{XDigit}+") || Long.parseUnsignedLong(words.get(1), 16) <= address)
                .filter(words -> words.get(0).equals(field))
                .findFirst()
                .orElseThrow();
    }
}
