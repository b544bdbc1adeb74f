package dev.baton.frontend.engines.outside;

import io.micrometer.observation.ObservationRegistry;
import java.time.Duration;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.http.client.reactive.ReactorClientHttpConnector;
import org.springframework.stereotype.Component;
import org.springframework.web.reactive.function.client.WebClient;
import reactor.netty.http.client.HttpClient;
import reactor.netty.resources.ConnectionProvider;
import reactor.netty.resources.LoopResources;

/**
 * The connections to outside workers. No call is ever repeated, since a ticket must not be used twice. So a pooled
 * connection is given up well before the 5 s after which the engines' web server closes it.
 */
@Component
final class EngineClient implements DisposableBean {
    private static final Duration MAX_IDLE = Duration.ofSeconds(2);
    private static final Duration MAX_DNS_AGE = Duration.ofSeconds(2);
    private static final Duration UNUSED_POOL_LIFETIME = Duration.ofMinutes(1);

    /** Each stream has a connection, and {@code baton.routing.max-requests} bounds those. */
    private static final int MAX_CONNECTIONS_PER_WORKER = 1 << 15;

    private final ConnectionProvider callPool = pool("engine-calls");
    private final ConnectionProvider pollPool = pool("engine-polls");

    /** Or a frontend with a backlog would take its own delay for the workers' silence. */
    private final LoopResources pollThread = LoopResources.create("baton-engine-polls", 1, true);

    private final WebClient calls;
    private final WebClient polls;

    EngineClient(ObservationRegistry observations) {
        calls = builder(HttpClient.create(callPool))
                .observationRegistry(observations)
                .build();
        polls = builder(HttpClient.create(pollPool).runOn(pollThread)).build();
    }

    WorkerServer server(String url, String apiKey, Adapter adapter) {
        return new WorkerServer(url, apiKey, adapter, calls, polls);
    }

    @Override
    public void destroy() {
        callPool.dispose();
        pollPool.dispose();
        pollThread.dispose();
    }

    private static WebClient.Builder builder(HttpClient http) {
        HttpClient tuned = http.disableRetry(true).resolver(dns -> dns.cacheMaxTimeToLive(MAX_DNS_AGE));
        return WebClient.builder()
                .codecs(codecs -> codecs.defaultCodecs().maxInMemorySize(WorkerServer.MAX_REPLY_BYTES))
                .clientConnector(new ReactorClientHttpConnector(tuned));
    }

    private static ConnectionProvider pool(String name) {
        return ConnectionProvider.builder("baton-" + name)
                .maxConnections(MAX_CONNECTIONS_PER_WORKER)
                .maxIdleTime(MAX_IDLE)
                .lifo()
                .evictInBackground(MAX_IDLE)
                .disposeInactivePoolsInBackground(UNUSED_POOL_LIFETIME, UNUSED_POOL_LIFETIME)
                .build();
    }
}
