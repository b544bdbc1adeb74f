package dev.baton.worker.http;

import dev.baton.protocol.WorkerApi;
import dev.baton.protocol.WorkerError;
import dev.baton.worker.schedule.EngineThread;
import java.time.Duration;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.context.SmartLifecycle;
import org.springframework.scheduling.concurrent.CustomizableThreadFactory;

/** Ticks the leases while the worker runs, and drains them before its web server stops. */
public final class LeaseKeeper implements SmartLifecycle {
    private static final Logger log = LoggerFactory.getLogger(LeaseKeeper.class);
    private static final Duration DRAIN_POLL = Duration.ofMillis(20);

    /** Frontends poll each second. One that missed the drain would send a request to a closed port, and log a fault. */
    private static final Duration NOTICE = Duration.ofMillis(1500);

    private final Leases leases;
    private final EngineThread engine;
    private final Duration drainTimeout;
    private final ScheduledExecutorService timer =
            Executors.newSingleThreadScheduledExecutor(new CustomizableThreadFactory("leases-"));

    private volatile boolean running;

    public LeaseKeeper(Leases leases, EngineThread engine, Duration drainTimeout) {
        this.leases = leases;
        this.engine = engine;
        this.drainTimeout = drainTimeout;
    }

    @Override
    public void start() {
        long period = WorkerApi.HEARTBEAT.toMillis() / 2;
        timer.scheduleWithFixedDelay(this::tick, period, period, TimeUnit.MILLISECONDS);
        running = true;
    }

    private void tick() {
        try {
            leases.tick();
        } catch (RuntimeException | Error e) {
            log.error("Could not check the leases", e); // Thrown on, it would end the heartbeats for good.
        }
    }

    @Override
    public void stop() {
        WorkerError draining = leases.beginDrain();
        engine.submit(scheduler -> scheduler.drain(draining));
        log.info("Draining {} requests for up to {} s", leases.size(), drainTimeout.toSeconds());
        long began = System.nanoTime();
        awaitUntil(began + drainTimeout.toNanos(), () -> leases.size() == 0);
        if (leases.size() > 0) {
            log.info("Handing over {} unfinished requests", leases.size());
        }
        leases.endAll(draining);
        awaitUntil(began + NOTICE.toNanos(), leases::frontendsKnowOfDrain);
        timer.shutdownNow();
        running = false;
    }

    private static void awaitUntil(long deadline, BooleanSupplier condition) {
        while (!condition.getAsBoolean() && deadline - System.nanoTime() > 0) {
            LockSupport.parkNanos(DRAIN_POLL.toNanos());
        }
    }

    @Override
    public boolean isRunning() {
        return running;
    }
}
