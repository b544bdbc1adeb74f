package dev.baton.worker.schedule;

import dev.baton.engine.error.EngineException;
import dev.baton.protocol.WorkerError;
import dev.baton.protocol.WorkerStatus;
import java.time.Duration;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The one thread that owns a scheduler and its llama context. Other threads hand it commands. */
public final class EngineThread implements AutoCloseable {
    private static final Logger log = LoggerFactory.getLogger(EngineThread.class);

    /** How often requests that wait for a peer or a reader are looked at again. */
    private static final Duration TICK = Duration.ofMillis(20);

    /** How often it asks whether a neighbour has given its cores back. */
    private static final Duration CORES_TICK = Duration.ofMillis(2);

    private static final Duration STOP_WAIT = Duration.ofSeconds(5);

    private final Scheduler scheduler;
    private final long stuckNanos;
    private final LongSupplier clock;
    private final Thread thread;
    // Bounded by its sources: open streams by their limit, and blocks by their credits.
    private final BlockingQueue<Consumer<Scheduler>> commands = new LinkedBlockingQueue<>();

    private volatile WorkerStatus.Load load;
    private volatile long busySince;
    private volatile boolean busy;
    private volatile boolean stopping;

    /** Starts the thread. */
    public EngineThread(Scheduler scheduler, Duration stuckTimeout, LongSupplier clock) {
        this.scheduler = scheduler;
        this.stuckNanos = stuckTimeout.toNanos();
        this.clock = clock;
        this.load = scheduler.load();
        scheduler.wakeWith(this::wake);
        thread = new Thread(this::run, "engine");
        thread.setDaemon(true);
        thread.start();
    }

    public void submit(Consumer<Scheduler> command) {
        commands.add(command);
    }

    /** Makes the scheduler look at its requests now, as when a credit has returned. */
    public void wake() {
        if (commands.isEmpty()) {
            submit(unused -> {});
        }
    }

    /** As of the start of the current batch. */
    public WorkerStatus.Load load() {
        return load;
    }

    public Scheduler.Usage usage() {
        return scheduler.usage();
    }

    /** True when one step has outlasted the timeout, or the thread has died. Many slow steps do not count. */
    public boolean isStuck() {
        return (busy && clock.getAsLong() - busySince > stuckNanos) || !(thread.isAlive() || stopping);
    }

    private void run() {
        try {
            Scheduler.Outcome outcome = Scheduler.Outcome.IDLE;
            while (!stopping) {
                Consumer<Scheduler> command = awaitCommand(outcome);
                busySince = clock.getAsLong();
                busy = true;
                try {
                    for (; command != null; command = commands.poll()) {
                        command.accept(scheduler);
                    }
                    outcome = scheduler.step(latest -> load = latest);
                } catch (RuntimeException e) {
                    // Which sequences are still sound is unknown, so none is decoded from again.
                    log.error("The engine failed; ending every request on this worker", e);
                    scheduler.dismissAll(new WorkerError(WorkerError.Code.INTERNAL, "The engine failed: " + e));
                    if (e instanceof EngineException) {
                        return; // The device is lost. From now on the worker is stuck, and fails its liveness probe.
                    }
                    outcome = Scheduler.Outcome.WORKED;
                }
                busy = false;
            }
            scheduler.dismissAll(new WorkerError(WorkerError.Code.DRAINING, "The worker is shutting down"));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private @Nullable Consumer<Scheduler> awaitCommand(Scheduler.Outcome last) throws InterruptedException {
        return switch (last) {
            case WORKED -> commands.poll();
            case WAITING_FOR_CORES -> commands.poll(CORES_TICK.toNanos(), TimeUnit.NANOSECONDS);
            case IDLE -> scheduler.isEmpty() ? commands.take() : commands.poll(TICK.toNanos(), TimeUnit.NANOSECONDS);
        };
    }

    /** Ends every request, and the thread. False if a batch keeps it running. */
    public boolean stop() {
        close();
        return !thread.isAlive();
    }

    @Override
    public void close() {
        if (stopping) {
            return;
        }
        stopping = true;
        submit(unused -> {});
        try {
            thread.join(STOP_WAIT.toMillis());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
