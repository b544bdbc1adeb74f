package dev.baton.transfer.tool;

import dev.baton.transfer.TransferConfig;
import dev.baton.transfer.Transport;
import dev.baton.transfer.engine.Batch;
import dev.baton.transfer.engine.Listener;
import dev.baton.transfer.engine.Peer;
import dev.baton.transfer.engine.TransferEngine;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** The options of {@code bench}, and its table. */
@Command(
        name = "bench",
        showDefaultValues = true,
        sortOptions = false,
        description = {
            "Measures bandwidth and latency, and verifies the bytes.",
            "With neither --listen nor --connect it starts a second process here. Between hosts, give both the same"
                    + " BATON_CLUSTER_TOKEN."
        })
final class BenchCommand implements Callable<Integer> {
    private static final long MAX_BYTES = 64L << 30;
    private static final int MAX_SECONDS = 3600;

    @Spec
    @SuppressWarnings("NullAway.Init") // Picocli injects it.
    CommandSpec spec;

    @Option(names = "--transport", description = "auto, a name, or a list such as rdma,tcp.")
    String transport = "auto";

    @Option(names = "--listen", description = "Be the passive side, until stopped.")
    boolean listen;

    @Option(names = "--until-input-ends", hidden = true)
    boolean untilInputEnds;

    @Option(names = "--bind", paramLabel = "HOST", description = "The address to listen on.")
    String bind = "127.0.0.1";

    @Option(names = "--port", description = "The port to listen on; 0 takes any.")
    int port;

    @Option(names = "--connect", paramLabel = "HOST:PORT", description = "Be the active side.")
    @Nullable
    String connect;

    @Option(
            names = "--sizes",
            split = ",",
            defaultValue = "4K,64K,1M",
            converter = ByteSize.class,
            description = "Bytes in a piece.")
    List<Long> sizes = List.of();

    @Option(names = "--batches", split = ",", defaultValue = "1,16", description = "Pieces in a batch.")
    List<Integer> batches = List.of();

    @Option(
            names = "--working-set",
            defaultValue = "64M",
            converter = ByteSize.class,
            description = "The memory that each side goes round.")
    long workingSet;

    @Option(names = "--depth", description = "Batches in flight while measuring bandwidth.")
    int depth = 16;

    @Option(names = "--seconds", description = "Time for each bandwidth figure.")
    double seconds = 1;

    @Option(names = "--read", description = "Read from the other side, in place of writing to it.")
    boolean read;

    @Option(
            names = "--gpu",
            paramLabel = "ORDINAL",
            description = "Use memory on this GPU; xgmi and cuda-ipc imply GPU 0.")
    @Nullable
    Integer gpu;

    @Option(names = "--peer-gpu", paramLabel = "ORDINAL", description = "The second process's GPU, if another.")
    @Nullable
    Integer peerGpu;

    @Option(names = "--timeout", paramLabel = "SECONDS", description = "How long the other side may be silent.")
    int timeoutSeconds = 30;

    @Override
    public Integer call() throws IOException, InterruptedException {
        checkOptions();
        TransferConfig config = TransferConfig.builder()
                .transport(transport)
                .token(System.getenv().getOrDefault("BATON_CLUSTER_TOKEN", ""))
                .bindAddress(bind)
                .port(port)
                .peerTimeout(Duration.ofSeconds(timeoutSeconds))
                .build();
        try (TransferEngine engine = TransferEngine.open(config)) {
            if (listen) {
                serve(engine);
            } else if (connect != null) {
                measure(engine, connect);
            } else {
                List<String> options = List.of(
                        "--transport=" + transport,
                        "--timeout=" + timeoutSeconds,
                        "--gpu=" + (peerGpu != null ? peerGpu.intValue() : gpuOrFirst()));
                try (var child = new ChildTarget(options)) {
                    measure(engine, child.awaitAddress());
                }
            }
        }
        return 0;
    }

    private void checkOptions() {
        check(!listen || connect == null, "Give --listen or --connect, not both");
        check(depth >= 1 && depth <= Peer.MAX_IN_FLIGHT, "--depth is 1 to " + Peer.MAX_IN_FLIGHT);
        check(seconds > 0 && seconds <= MAX_SECONDS, "--seconds is above 0 and at most " + MAX_SECONDS);
        check(workingSet <= MAX_BYTES, "--working-set is at most " + ByteSize.format(MAX_BYTES));
        check(gpuOrFirst() >= 0 && (peerGpu == null || peerGpu >= 0), "A GPU's ordinal is 0 or more");
        for (int pieces : batches) {
            check(pieces >= 1 && pieces <= Batch.MAX_RANGES, "--batches are 1 to " + Batch.MAX_RANGES);
            sizes.forEach(
                    size -> check(size <= MAX_BYTES / pieces, "A batch is at most " + ByteSize.format(MAX_BYTES)));
        }
    }

    private void check(boolean valid, String message) {
        if (!valid) {
            throw new ParameterException(spec.commandLine(), message);
        }
    }

    private int gpuOrFirst() {
        return gpu != null ? gpu : 0;
    }

    private void serve(TransferEngine engine) throws IOException, InterruptedException {
        try (Listener listener = engine.listen(new BenchTarget(engine, gpuOrFirst()))) {
            spec.commandLine().getOut().println(ChildTarget.LISTENING + listener.address());
            if (untilInputEnds) {
                System.in.transferTo(OutputStream.nullOutputStream());
            } else {
                new CountDownLatch(1).await();
            }
        }
    }

    private void measure(TransferEngine engine, String address) {
        boolean onGpu = gpu != null || engine.transports().stream().allMatch(Transport::isGpuPeerCopy);
        var settings = new BenchRun.Settings(
                read, onGpu ? gpuOrFirst() : -1, workingSet, depth, Duration.ofNanos((long) (seconds * 1e9)));
        PrintWriter out = spec.commandLine().getOut();
        try (var run = new BenchRun(engine, address, settings)) {
            out.printf(
                    "%-9s %6s %6s %9s %10s %10s  %s%n",
                    "transport", "size", "batch", "GB/s", "p50 us", "p99 us", "bytes");
            for (long size : sizes) {
                for (int pieces : batches) {
                    BenchRun.Row row = run.measure(size, pieces);
                    out.printf(
                            Locale.ROOT,
                            "%-9s %6s %6d %9.3f %10.1f %10.1f  verified%n",
                            row.transports().stream().map(Transport::toString).collect(Collectors.joining(",")),
                            ByteSize.format(size),
                            pieces,
                            row.bytesPerSecond() / 1e9,
                            row.medianMicros(),
                            row.p99Micros());
                }
            }
        }
    }
}
