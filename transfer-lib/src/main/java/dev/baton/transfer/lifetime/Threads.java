package dev.baton.transfer.lifetime;

import java.time.Duration;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/** The library's threads: daemons whose names start with {@code baton-}. */
public final class Threads {
    private static final Duration IDLE = Duration.ofSeconds(1);

    private Threads() {}

    public static Thread create(String name, Runnable task) {
        var thread = new Thread(task, "baton-" + name);
        thread.setDaemon(true);
        return thread;
    }

    /**
     * A pool that holds no thread while idle. After shutdown a task runs on its caller, so that late clean-up still
     * happens. Whoever submits bounds the queue. With one thread, tasks run in order.
     */
    public static ExecutorService pool(String name, int threads) {
        return pool(name, threads, IDLE);
    }

    static ExecutorService pool(String name, int threads, Duration idle) {
        // A new core thread starts on the task that made it, ahead of any queued while the last one was leaving.
        var pool = new ThreadPoolExecutor(
                threads == 1 ? 0 : threads,
                threads,
                idle.toNanos(),
                TimeUnit.NANOSECONDS,
                new LinkedBlockingQueue<>(),
                task -> create(name, task),
                (task, stopped) -> task.run());
        pool.allowCoreThreadTimeOut(true);
        return pool;
    }

    /** Waits through interrupts: giving up early would let the caller free memory that the thread still uses. */
    public static void join(Thread thread) {
        boolean interrupted = false;
        while (thread.isAlive()) {
            try {
                thread.join();
            } catch (InterruptedException e) {
                interrupted = true;
            }
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }
}
