package dev.baton.frontend.cluster;

import dev.baton.protocol.WorkerApi;
import dev.baton.protocol.WorkerStatus;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import reactor.core.publisher.Mono;

/** One address, and whichever incarnation of a worker answers there. Thread-safe. */
final class Endpoint implements Worker.Contact {
    private static final Logger log = LoggerFactory.getLogger(Endpoint.class);

    private final String url;
    private final Pool pool;
    private final Probe probe;
    private final Duration timeout;
    private final Runnable onChange;
    private final AtomicBoolean polling = new AtomicBoolean();
    private final AtomicInteger suspicions = new AtomicInteger();

    private volatile int suspicionsCleared;
    private volatile boolean listed = true;
    private volatile boolean answers;
    private volatile @Nullable Worker worker;
    private String loggedState = "";
    private long readingsBegun;
    private long latestReading;

    /**
     * One request for the status. They can overlap, and then the one that began last counts.
     *
     * @param suspicionsBefore only a reading that began after a failure shows that the worker outlived it
     * @param signsOfLifeBefore the worker's, when the reading began
     */
    private record Reading(long number, int suspicionsBefore, long signsOfLifeBefore) {}

    Endpoint(String url, Pool pool, Duration timeout, Runnable onChange) {
        this.url = url;
        this.pool = pool;
        this.probe = pool.probes().apply(url);
        this.timeout = timeout;
        this.onChange = onChange;
    }

    @Override
    public String url() {
        return url;
    }

    Pool pool() {
        return pool;
    }

    /** The last incarnation that answered. */
    @Nullable
    Worker worker() {
        return worker;
    }

    /** The worker, if it should get new requests. */
    @Nullable
    Worker readyWorker() {
        Worker current = worker;
        return listed && answers && current != null && current.status().state() == WorkerStatus.State.READY
                ? current
                : null;
    }

    boolean answers() {
        return answers;
    }

    @Override
    public boolean answersAs(Worker incarnation) {
        return answers && incarnation.equals(worker);
    }

    boolean listed() {
        return listed;
    }

    void listed(boolean listed) {
        this.listed = listed;
    }

    boolean hasClaims() {
        Worker current = worker;
        return current != null && current.hasClaims();
    }

    @Override
    public boolean suspected() {
        return suspicions.get() != suspicionsCleared;
    }

    @Override
    public void suspect() {
        suspicions.incrementAndGet();
        poll();
    }

    /** The worker's status now. Routing learns it first, since whoever is told "ready" may send a request next. */
    Mono<WorkerStatus> read() {
        return Mono.defer(() -> read(begin()));
    }

    /** Does nothing while an earlier poll is under way. */
    void poll() {
        if (!polling.compareAndSet(false, true)) {
            return;
        }
        Reading reading = begin();
        read(reading)
                .doOnNext(this::readCache)
                .map(status -> status.fingerprint().protocolVersion())
                .filter(version -> version != WorkerApi.VERSION)
                .map(version -> WorkerFault.broken(Pairing.otherProtocol(version)))
                .timeout(timeout)
                .onErrorResume(error -> Mono.just(WorkerFault.of(error)))
                .doFinally(signal -> polling.set(false))
                .subscribe(fault -> {
                    failed(reading, fault);
                    onChange.run();
                });
    }

    private void readCache(WorkerStatus status) {
        Worker known = known(status);
        if (known != null) {
            probe.readCache(known);
        }
    }

    private String place() {
        return pool.model() == null ? url : url + " (" + pool.model() + ")";
    }

    private synchronized Reading begin() {
        return new Reading(++readingsBegun, suspicions.get(), signsOfLife());
    }

    private long signsOfLife() {
        Worker current = worker;
        return current == null ? 0 : current.signsOfLife();
    }

    private Mono<WorkerStatus> read(Reading reading) {
        return probe.read(worker).map(sighting -> {
            if (sighting.profile() != null) {
                answered(reading, sighting.status(), sighting.profile());
                onChange.run();
            }
            return sighting.status();
        });
    }

    private @Nullable Worker known(WorkerStatus status) {
        Worker last = worker;
        return last != null && last.status().incarnation().equals(status.incarnation()) ? last : null;
    }

    private synchronized void answered(Reading reading, WorkerStatus status, Profile profile) {
        if (reading.number() < latestReading) {
            return;
        }
        latestReading = reading.number();
        Worker known = known(status);
        String state = status.state().label();
        if (known == null || !state.equals(loggedState)) {
            log.info("The {} worker {} at {} is {}", status.role().label(), status.id(), place(), state);
        }
        loggedState = state;
        if (known == null) {
            worker = new Worker(this, status, profile, System::nanoTime);
        } else {
            known.update(status);
        }
        suspicionsCleared = reading.suspicionsBefore();
        answers = true;
    }

    private synchronized void failed(Reading reading, WorkerFault fault) {
        if (reading.number() < latestReading) {
            return;
        }
        latestReading = reading.number();
        if (fault.kind() == WorkerFault.Kind.SILENT && signsOfLife() != reading.signsOfLifeBefore()) {
            // It has served other calls meanwhile, so it is only busy.
            answers = true;
            return;
        }
        String state = fault.kind() + " " + fault.code();
        Worker last = worker;
        boolean gone = fault.kind() == WorkerFault.Kind.UNREACHABLE || fault.kind() == WorkerFault.Kind.SILENT;
        if (gone && last != null && last.status().state() == WorkerStatus.State.DRAINING) {
            if (answers) {
                log.info("The worker {} at {} has left", last.id(), place());
            }
        } else if (!state.equals(loggedState)) {
            if (last == null && fault.kind() == WorkerFault.Kind.UNREACHABLE) {
                log.info("Waiting for a worker at {}", place());
            } else {
                log.warn("The worker at {} cannot be used: {}", place(), fault.getMessage());
            }
        }
        loggedState = state;
        answers = false;
    }
}
