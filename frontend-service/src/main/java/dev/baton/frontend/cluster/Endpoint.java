package dev.baton.frontend.cluster;

import dev.baton.protocol.ModelCard;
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
final class Endpoint {
    private static final Logger log = LoggerFactory.getLogger(Endpoint.class);

    private final String url;
    private final WorkerClient client;
    private final Duration timeout;
    private final Runnable onPolled;
    private final AtomicBoolean polling = new AtomicBoolean();
    private final AtomicInteger suspicions = new AtomicInteger();

    private volatile int suspicionsCleared;
    private volatile boolean listed = true;
    private volatile boolean answers;
    private volatile @Nullable Worker worker;
    private volatile String loggedState = "";

    Endpoint(String url, WorkerClient client, Duration timeout, Runnable onPolled) {
        this.url = url;
        this.client = client;
        this.timeout = timeout;
        this.onPolled = onPolled;
    }

    String url() {
        return url;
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

    boolean answersAs(Worker incarnation) {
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

    boolean suspected() {
        return suspicions.get() != suspicionsCleared;
    }

    void suspect() {
        suspicions.incrementAndGet();
        poll();
    }

    Mono<WorkerStatus> status() {
        return client.get(url, WorkerApi.STATUS, WorkerStatus.class)
                .filter(status -> status.incarnation() != null && status.fingerprint() != null && status.load() != null)
                .switchIfEmpty(Mono.error(() -> WorkerFault.broken("the reply is not a Baton worker's")));
    }

    /** Does nothing while an earlier poll is under way. */
    void poll() {
        if (!polling.compareAndSet(false, true)) {
            return;
        }
        // Only a poll that began after a failure shows that the worker outlived it.
        int suspicionsBefore = suspicions.get();
        status().flatMap(this::identify)
                .timeout(timeout)
                .doFinally(signal -> {
                    polling.set(false);
                    onPolled.run();
                })
                .subscribe(found -> answered(found, suspicionsBefore), error -> failed(WorkerFault.of(error)));
    }

    private Mono<Worker> identify(WorkerStatus status) {
        int version = status.fingerprint().protocolVersion();
        if (version != WorkerApi.VERSION) {
            return Mono.error(WorkerFault.broken(Pairing.otherProtocol(version)));
        }
        Worker known = worker;
        if (known != null && known.status().incarnation().equals(status.incarnation())) {
            known.update(status);
            return Mono.just(known);
        }
        return client.get(url, WorkerApi.MODEL, ModelCard.class).map(card -> new Worker(this, status, card));
    }

    private void answered(Worker found, int suspicionsBefore) {
        WorkerStatus status = found.status();
        String state = status.state().label();
        if (!found.equals(worker) || !state.equals(loggedState)) {
            log.info("The {} worker {} at {} is {}", status.role().label(), status.id(), url, state);
        }
        loggedState = state;
        worker = found;
        suspicionsCleared = suspicionsBefore;
        answers = true;
    }

    private void failed(WorkerFault fault) {
        String state = fault.kind() + " " + fault.code();
        if (!state.equals(loggedState)) {
            if (worker == null && fault.kind() == WorkerFault.Kind.UNREACHABLE) {
                log.info("Waiting for a worker at {}", url);
            } else {
                log.warn("The worker at {} cannot be used: {}", url, fault.getMessage());
            }
        }
        loggedState = state;
        answers = false;
    }
}
