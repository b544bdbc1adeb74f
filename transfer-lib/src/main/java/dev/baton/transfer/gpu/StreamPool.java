package dev.baton.transfer.gpu;

import dev.baton.transfer.gpu.binding.GpuRuntime;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.LongConsumer;

/** Lends each batch of copies a stream to itself, so that it waits for nobody else's work. Thread-safe. */
final class StreamPool implements AutoCloseable {
    private static final int MAX_IDLE_STREAMS_PER_DEVICE = 8;

    private final GpuRuntime runtime;
    private final Map<Integer, Queue<Long>> idle = new ConcurrentHashMap<>();

    StreamPool(GpuRuntime runtime) {
        this.runtime = runtime;
    }

    /** Returns, or throws, only when all that {@code enqueue} put on the stream has ended. */
    void run(int device, LongConsumer enqueue) {
        Queue<Long> streams =
                idle.computeIfAbsent(device, unused -> new ArrayBlockingQueue<>(MAX_IDLE_STREAMS_PER_DEVICE));
        Long pooled = streams.poll();
        long stream = pooled != null ? pooled : runtime.createStream(device);
        boolean kept = false;
        try {
            try {
                enqueue.accept(stream);
            } finally {
                runtime.synchronize(device, stream);
            }
            kept = streams.offer(stream);
        } finally {
            if (!kept) {
                destroy(device, stream);
            }
        }
    }

    @Override
    public void close() {
        idle.forEach((device, streams) -> streams.forEach(stream -> destroy(device, stream)));
        idle.clear();
    }

    private void destroy(int device, long stream) {
        Cleanup.attempt(() -> runtime.destroyStream(device, stream));
    }
}
