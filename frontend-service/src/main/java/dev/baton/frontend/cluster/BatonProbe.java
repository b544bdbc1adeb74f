package dev.baton.frontend.cluster;

import dev.baton.protocol.ModelCard;
import dev.baton.protocol.WorkerApi;
import dev.baton.protocol.WorkerStatus;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import reactor.core.publisher.Mono;

/** Polls one of Baton's own workers. */
final class BatonProbe implements Probe {
    private static final Logger log = LoggerFactory.getLogger(BatonProbe.class);

    private final String url;
    private final WorkerClient client;
    private final Duration timeout;
    private final AtomicBoolean readingCache = new AtomicBoolean();

    BatonProbe(String url, WorkerClient client, Duration timeout) {
        this.url = url;
        this.client = client;
        this.timeout = timeout;
    }

    @Override
    public Mono<Sighting> read(@Nullable Worker last) {
        return client.get(url, WorkerApi.STATUS, WorkerStatus.class)
                .filter(status -> status.incarnation() != null && status.fingerprint() != null && status.load() != null)
                .switchIfEmpty(Mono.error(() -> WorkerFault.broken("the reply is not a Baton worker's")))
                .flatMap(status -> describe(status, last));
    }

    /** Beside the polls, which a large cache must not hold up. After a failure, the next poll goes on from there. */
    @Override
    public void readCache(Worker worker) {
        if (worker.cache().cursor().after() >= worker.status().cache().changes() || readingCache.getAndSet(true)) {
            return;
        }
        Mono.defer(() -> client.cacheReport(worker).timeout(timeout))
                .doOnNext(worker.cache()::update)
                .repeat()
                .takeUntil(report -> !report.more())
                .doFinally(signal -> readingCache.set(false))
                .subscribe(null, error -> log.debug("No cache report from {}: {}", url, error.toString()));
    }

    private Mono<Sighting> describe(WorkerStatus status, @Nullable Worker last) {
        if (status.fingerprint().protocolVersion() != WorkerApi.VERSION) {
            return Mono.just(new Sighting(status, null));
        }
        return last != null && last.status().incarnation().equals(status.incarnation())
                ? Mono.just(new Sighting(status, last.profile()))
                : client.get(url, WorkerApi.MODEL, ModelCard.class)
                        .map(card -> new Sighting(status, new Profile.Own(card)));
    }
}
