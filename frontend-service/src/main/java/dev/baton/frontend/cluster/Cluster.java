package dev.baton.frontend.cluster;

import dev.baton.settings.reload.Reloadable;
import java.net.InetAddress;
import java.net.URI;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.context.SmartLifecycle;
import org.springframework.stereotype.Component;
import reactor.core.Disposable;
import reactor.core.publisher.Mono;

/** Finds the workers, and keeps polling them. What it tells is as of the last poll, and never waits. */
@Component
public final class Cluster implements SmartLifecycle, Reloadable {
    private static final Logger log = LoggerFactory.getLogger(Cluster.class);

    private final ClusterSettings settings;
    private final WorkerClient client;
    private final Pool.Source outside;
    private final DnsName.Resolver resolver;
    private final Catalog catalog;
    private final Map<String, Endpoint> endpoints = new ConcurrentSkipListMap<>();
    /** By their pool's key for the name. */
    private final Map<String, DnsName> names = new HashMap<>();

    private Map<Worker, String> loggedMismatches = Map.of();
    private volatile Pool own;
    private volatile List<Worker> ready = List.of();
    private volatile boolean reachedMinWorkers;
    private volatile @Nullable Disposable timer;

    @Autowired
    Cluster(ClusterSettings settings, ModelSettings models, WorkerClient client, Pool.Source outside) {
        this(settings, models, client, outside, InetAddress::getAllByName);
    }

    Cluster(
            ClusterSettings settings,
            ModelSettings models,
            WorkerClient client,
            Pool.Source outside,
            DnsName.Resolver resolver) {
        this.settings = settings;
        this.client = client;
        this.outside = outside;
        this.resolver = resolver;
        this.catalog = new Catalog(Naming.of(settings.routing(), models));
        this.own = ownPool(settings.discovery(), client, settings.routing().silenceTimeout());
    }

    private static Pool ownPool(ClusterSettings.Discovery discovery, WorkerClient client, Duration silenceTimeout) {
        return new Pool(
                Profile.BATON,
                null,
                null,
                0,
                discovery.urls().stream()
                        .map(ClusterSettings.Discovery::parseUrl)
                        .toList(),
                discovery.dns().stream()
                        .map(ClusterSettings.Discovery::parseName)
                        .toList(),
                url -> new BatonProbe(url, client, silenceTimeout));
    }

    @Override
    public List<String> follows() {
        return List.of(
                "baton.discovery.urls",
                "baton.discovery.dns",
                "baton.models",
                "baton.routing.default-model",
                "baton.routing.strict-model-names");
    }

    /** The next round of discovery finds the new workers. One that is no longer listed finishes its streams. */
    @Override
    public Runnable prepare(Edit edit) {
        ClusterSettings edited = edit.bind(ClusterSettings.class);
        Naming naming = Naming.of(edited.routing(), edit.bind(ModelSettings.class));
        return () -> {
            catalog.rename(naming);
            own = ownPool(edited.discovery(), client, settings.routing().silenceTimeout());
        };
    }

    /** Other names of models, each with its model's own. */
    public Map<String, String> aliases() {
        return catalog.aliases();
    }

    /** The models that can be served now, by name. */
    public List<ServedModel> models() {
        return Catalog.served(ready);
    }

    /**
     * The model that a request means by this name, or by none.
     *
     * @throws ClusterException 404 for an unknown name, 400 for none among several, 503 while it cannot be served
     */
    public ServedModel model(@Nullable String name) {
        return catalog.find(name, ready);
    }

    /** The workers of both roles that take new requests. */
    public List<Worker> ready() {
        return ready;
    }

    /** False until {@code min-workers} have once been ready together; then true whenever a model can be served. */
    public boolean healthy() {
        return reachedMinWorkers && !models().isEmpty();
    }

    List<Endpoint> endpoints() {
        return List.copyOf(endpoints.values());
    }

    @Override
    public void start() {
        if (pools().isEmpty()) {
            log.warn("No request can be served: set baton.discovery.urls, baton.discovery.dns or baton.models");
        }
        discover();
        timer = Mono.delay(settings.discovery().interval()).repeat().subscribe(tick -> discover());
    }

    @Override
    public void stop() {
        Disposable running = timer;
        timer = null;
        if (running != null) {
            running.dispose();
        }
    }

    @Override
    public boolean isRunning() {
        return timer != null;
    }

    /** Below the web server's, so that leases are still renewed while open streams finish at shutdown. */
    @Override
    public int getPhase() {
        return 1;
    }

    private List<Pool> pools() {
        return Stream.concat(Stream.of(own), outside.pools().stream())
                .filter(pool -> !pool.urls().isEmpty() || !pool.names().isEmpty())
                .toList();
    }

    private void discover() {
        Set<String> listed = new HashSet<>();
        for (Pool pool : pools()) {
            List<String> urls = new ArrayList<>(pool.urls());
            for (URI given : pool.names()) {
                String key = pool.key("dns:" + given);
                listed.add(key);
                DnsName name = names.computeIfAbsent(key, unused -> new DnsName(given, resolver));
                urls.addAll(name.urls());
                name.refresh(url -> answers(pool.key(url)));
            }
            for (String url : urls) {
                listed.add(pool.key(url));
                endpoints.computeIfAbsent(
                        pool.key(url),
                        key -> new Endpoint(url, pool, settings.routing().silenceTimeout(), this::recount));
            }
        }
        names.keySet().retainAll(listed);
        // Only after a whole round unlisted, so that no request can be about to claim it.
        endpoints
                .entrySet()
                .removeIf(old -> !old.getValue().listed()
                        && !listed.contains(old.getKey())
                        && !old.getValue().hasClaims());
        endpoints.forEach((key, endpoint) -> endpoint.listed(listed.contains(key)));
        recount();
        logMismatches();
        if (healthy() && endpoints.values().stream().allMatch(Endpoint::answers)) {
            catalog.doubtUnseen();
        }
        endpoints.values().forEach(Endpoint::poll);
    }

    private boolean answers(String key) {
        Endpoint endpoint = endpoints.get(key);
        return endpoint != null && endpoint.answers();
    }

    private synchronized void recount() {
        // A worker with both an IPv4 and an IPv6 address is still one worker.
        Map<String, Worker> byIncarnation = new LinkedHashMap<>();
        for (Endpoint endpoint : endpoints.values()) {
            Worker worker = endpoint.readyWorker();
            if (worker != null) {
                byIncarnation.putIfAbsent(worker.status().incarnation(), worker);
                catalog.saw(worker.status().model());
            }
        }
        ready = List.copyOf(byIncarnation.values());
        if (ready.size() >= settings.discovery().minWorkers()) {
            reachedMinWorkers = true;
        }
    }

    private synchronized void logMismatches() {
        Map<Worker, String> mismatches = Pairing.mismatches(ready);
        mismatches.forEach((worker, reason) -> {
            if (!reason.equals(loggedMismatches.get(worker))) {
                log.warn("The worker {} is {}", worker.id(), reason);
            }
        });
        loggedMismatches = mismatches;
    }
}
