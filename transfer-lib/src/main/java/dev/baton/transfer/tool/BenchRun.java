package dev.baton.transfer.tool;

import dev.baton.transfer.TransferException;
import dev.baton.transfer.TransferException.Kind;
import dev.baton.transfer.Transport;
import dev.baton.transfer.engine.Batch;
import dev.baton.transfer.engine.Peer;
import dev.baton.transfer.engine.Region;
import dev.baton.transfer.engine.RegionDescriptor;
import dev.baton.transfer.engine.TransferEngine;
import dev.baton.transfer.tool.BenchTarget.Request;
import dev.baton.transfer.wire.WireReader;
import dev.baton.transfer.wire.WireWriter;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** The active side of a benchmark. */
final class BenchRun implements AutoCloseable {
    private static final int MAX_LATENCY_SAMPLES = 10_000;
    private static final Duration MAX_ANSWER_WAIT = Duration.ofMinutes(5);

    /** {@code gpuDevice} is negative for host memory; {@code depth} is the number of batches in flight. */
    record Settings(boolean read, int gpuDevice, long workingSet, int depth, Duration duration) {}

    record Row(Set<Transport> transports, double bytesPerSecond, double medianMicros, double p99Micros) {}

    private final TransferEngine engine;
    private final Settings settings;
    private final Peer peer;
    private volatile CompletableFuture<byte[]> answer = new CompletableFuture<>();
    private long seed;

    BenchRun(TransferEngine engine, String address, Settings settings) {
        this.engine = engine;
        this.settings = settings;
        peer = engine.connect(address, message -> answer.complete(message)).join();
    }

    /** Throws unless the timed pass leaves both regions equal. */
    Row measure(long size, int pieces) {
        long batchBytes = size * pieces;
        long regionBytes = Math.max(1, settings.workingSet() / batchBytes) * batchBytes;
        boolean gpu = settings.gpuDevice() >= 0;
        var remote = RegionDescriptor.fromBytes(ask(gpu ? Request.ALLOCATE_GPU : Request.ALLOCATE_HOST, regionBytes));
        try (Region local = BenchMemory.allocate(engine, gpu, settings.gpuDevice(), regionBytes)) {
            var sweep = new Sweep(local, remote, size, pieces);
            Duration brief = settings.duration().dividedBy(4);
            fillSource(local);
            sweep.stream(brief);
            long[] nanos = sweep.oneAtATime(brief);
            // New contents, so that what the warm-up moved cannot pass the check.
            fillSource(local);
            double bytesPerSecond = sweep.stream(settings.duration());
            if (new WireReader(ask(Request.CHECKSUM, 0)).getLong() != BenchMemory.checksum(local)) {
                throw new TransferException(Kind.LINK_FAILED, "The bytes differ after the transfer over " + sweep.used);
            }
            return new Row(
                    sweep.used, bytesPerSecond, nanos[nanos.length / 2] / 1e3, nanos[nanos.length * 99 / 100] / 1e3);
        }
    }

    @Override
    public void close() {
        peer.close();
    }

    private void fillSource(Region local) {
        if (settings.read()) {
            ask(Request.FILL, ++seed);
        } else {
            BenchMemory.fill(local, ++seed);
        }
    }

    private byte[] ask(Request request, long argument) {
        var pending = new CompletableFuture<byte[]>();
        answer = pending;
        peer.closed().thenAccept(pending::completeExceptionally);
        peer.sendNotification(
                new WireWriter().putEnum(request).putLong(argument).toBytes());
        var in = new WireReader(
                pending.orTimeout(MAX_ANSWER_WAIT.toSeconds(), TimeUnit.SECONDS).join());
        String error = in.getText();
        if (!error.isEmpty()) {
            throw new TransferException(Kind.UNAVAILABLE, "The other side failed: " + error);
        }
        return in.getBytes();
    }

    /** Batches that go round and round the regions. */
    private final class Sweep {
        final Set<Transport> used = EnumSet.noneOf(Transport.class);
        private final Region local;
        private final RegionDescriptor remote;
        private final long size;
        private final int pieces;
        private final long batches;
        private long batchNumber;

        Sweep(Region local, RegionDescriptor remote, long size, int pieces) {
            this.local = local;
            this.remote = remote;
            this.size = size;
            this.pieces = pieces;
            batches = local.size() / (size * pieces);
        }

        /** Bytes a second, over the duration or one whole round if that takes longer. */
        double stream(Duration duration) {
            Queue<CompletableFuture<Transport>> inFlight = new ArrayDeque<>();
            long moved = 0;
            long start = System.nanoTime();
            for (; moved < local.size() || System.nanoTime() - start < duration.toNanos(); moved += size * pieces) {
                if (inFlight.size() == settings.depth()) {
                    used.add(inFlight.remove().join());
                }
                inFlight.add(next());
            }
            inFlight.forEach(batch -> used.add(batch.join()));
            return moved * 1e9 / (System.nanoTime() - start);
        }

        /** Sorted times from submitting a batch to its completion. */
        long[] oneAtATime(Duration duration) {
            long[] nanos = new long[MAX_LATENCY_SAMPLES];
            int count = 0;
            long start = System.nanoTime();
            do {
                long before = System.nanoTime();
                used.add(next().join());
                nanos[count++] = System.nanoTime() - before;
            } while (count < nanos.length && System.nanoTime() - start < duration.toNanos());
            return Arrays.stream(nanos, 0, count).sorted().toArray();
        }

        /** The pieces are spread over the region and go last to first, so that no backend can merge them. */
        private CompletableFuture<Transport> next() {
            Batch batch = Batch.between(local, remote);
            for (int piece = pieces - 1; piece >= 0; piece--) {
                long offset = (piece * batches + batchNumber) * size;
                batch.add(offset, offset, size);
            }
            batchNumber = (batchNumber + 1) % batches;
            return settings.read() ? peer.read(batch) : peer.write(batch);
        }
    }
}
