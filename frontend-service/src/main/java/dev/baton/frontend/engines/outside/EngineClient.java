package dev.baton.frontend.engines.outside;

import dev.baton.frontend.cluster.TraceHeaders;
import io.micrometer.tracing.propagation.Propagator;
import io.netty.handler.codec.http.HttpMethod;
import java.net.URI;
import java.time.Duration;
import java.util.Optional;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.stereotype.Component;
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

    private final HttpClient calls = tuned(HttpClient.create(callPool));
    private final HttpClient polls = tuned(HttpClient.create(pollPool).runOn(pollThread));
    private final TraceHeaders trace;

    EngineClient(Optional<Propagator> propagator) {
        this.trace = new TraceHeaders(propagator.orElse(Propagator.NOOP));
    }

    HttpClient.RequestSender get(URI uri) {
        return polls.request(HttpMethod.GET).uri(uri);
    }

    HttpClient.RequestSender post(URI uri) {
        return calls.post().uri(uri);
    }

    TraceHeaders trace() {
        return trace;
    }

    @Override
    public void destroy() {
        callPool.dispose();
        pollPool.dispose();
        pollThread.dispose();
    }

    private static HttpClient tuned(HttpClient http) {
        return http.disableRetry(true).resolver(dns -> dns.cacheMaxTimeToLive(MAX_DNS_AGE));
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
