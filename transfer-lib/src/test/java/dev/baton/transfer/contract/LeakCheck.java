package dev.baton.transfer.contract;

import static dev.baton.transfer.contract.Waits.eventually;
import static dev.baton.transfer.contract.Waits.result;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.jna.Library;
import com.sun.jna.Native;
import com.sun.jna.Platform;
import com.sun.jna.Structure;
import dev.baton.testing.Suite;
import dev.baton.transfer.TransferConfig;
import dev.baton.transfer.binding.HostMemory;
import dev.baton.transfer.channel.BlockChannel;
import dev.baton.transfer.channel.BlockListener;
import dev.baton.transfer.channel.ChannelOptions;
import dev.baton.transfer.channel.ReceivedBlock;
import dev.baton.transfer.engine.TransferEngine;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;

/** Connects, sends a block and closes, many times over, with both engines in this process and open throughout. */
public final class LeakCheck {
    private static final int WARM_UP_CYCLES = 10;
    /** The JVM's own use of malloc moves by about this much. Rings and staging are mapped, and are counted exactly. */
    private static final long MALLOC_NOISE_BYTES = 4 << 20;
    /** The JVM starts and stops compiler and collector threads as it likes. */
    private static final int NATIVE_THREAD_NOISE = 8;

    /** glibc's account of its heap. */
    public interface Malloc extends Library {
        Info mallinfo2();

        /** Ten counters: the fifth is the bytes in mapped chunks, and the eighth the bytes in use in arenas. */
        @Structure.FieldOrder("counters")
        class Info extends Structure implements Structure.ByValue {
            public long[] counters = new long[10];
        }
    }

    private record Usage(
            int descriptors,
            long threads,
            int nativeThreads,
            long mappedBytes,
            long sharedMappings,
            long mallocBytes) {}

    private LeakCheck() {}

    /** The config must name one transport, and leave the port free. */
    public static void assertNoLeak(TransferConfig config, int cycles) throws IOException {
        Suite.require(Platform.isLinux(), "leaks are counted through /proc and glibc");
        Malloc malloc = Native.load(Platform.C_LIBRARY_NAME, Malloc.class);
        ChannelOptions options = ChannelOptions.defaults().withSlots(16 * 1024, 4);
        try (TransferEngine sender = TransferEngine.open(config);
                TransferEngine receiver = TransferEngine.open(config);
                BlockListener listener = BlockListener.open(receiver, options, ReceivedBlock::close)) {
            cycle(sender, listener.address(), WARM_UP_CYCLES);
            // Idle pool threads go last, after everything that they had to free.
            eventually().until(() -> threads("baton-(setup|events|channel|control).*") == 0);
            Usage before = usage(malloc);

            cycle(sender, listener.address(), cycles);

            eventually().pollInterval(Duration.ofMillis(500)).untilAsserted(() -> assertNoMore(usage(malloc), before));
        }
    }

    private static void cycle(TransferEngine sender, String address, int cycles) {
        byte[] bytes = Bytes.random(1, 20_000);
        for (int i = 0; i < cycles; i++) {
            try (BlockChannel channel = result(BlockChannel.connect(sender, address, ChannelOptions.defaults()))) {
                assertThat(result(Waits.send(channel, i, bytes)))
                        .isEqualTo(sender.transports().get(0));
            }
        }
    }

    private static void assertNoMore(Usage now, Usage before) {
        String both = before + " became " + now;
        System.out.println(both);
        assertThat(now.descriptors()).as(both).isLessThanOrEqualTo(before.descriptors());
        assertThat(now.threads()).as(both).isLessThanOrEqualTo(before.threads());
        assertThat(now.nativeThreads()).as(both).isLessThanOrEqualTo(before.nativeThreads() + NATIVE_THREAD_NOISE);
        assertThat(now.mappedBytes()).as(both).isLessThanOrEqualTo(before.mappedBytes());
        assertThat(now.sharedMappings()).as(both).isLessThanOrEqualTo(before.sharedMappings());
        assertThat(now.mallocBytes()).as(both).isLessThan(before.mallocBytes() + MALLOC_NOISE_BYTES);
    }

    private static Usage usage(Malloc malloc) throws IOException {
        // Before collecting, or a cleaner would close what the library forgot.
        int descriptors = new File("/proc/self/fd").list().length;
        System.gc();
        long[] heap = malloc.mallinfo2().counters;
        long sharedMappings = Files.readAllLines(Path.of("/proc/self/maps")).stream()
                .filter(line -> line.split(" ")[1].endsWith("s"))
                .count();
        return new Usage(
                descriptors,
                threads("baton-.*"),
                new File("/proc/self/task").list().length,
                HostMemory.mappedBytes(),
                sharedMappings,
                heap[4] + heap[7]);
    }

    private static long threads(String pattern) {
        return Thread.getAllStackTraces().keySet().stream()
                .filter(thread -> thread.getName().matches(pattern))
                .count();
    }
}
