package dev.baton.transfer.engine;

import dev.baton.transfer.TransferException;
import dev.baton.transfer.TransferException.Kind;
import dev.baton.transfer.Transport;
import dev.baton.transfer.engine.PeerLinks.Effort;
import dev.baton.transfer.spi.Backend;
import dev.baton.transfer.spi.Route;
import dev.baton.transfer.wire.ControlConnection;
import java.util.ArrayDeque;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Chooses a backend for one peer. Links are kept but choices are not, so every route passes {@code canHandle}. */
final class Router {
    private static final Logger LOG = LoggerFactory.getLogger(Router.class);

    private final EngineParts engine;
    private final ControlConnection control;
    private final PeerLinks links;
    private final AtomicBoolean warnedOfTcp = new AtomicBoolean();

    Router(EngineParts engine, ControlConnection control, PeerLinks links) {
        this.engine = engine;
        this.control = control;
        this.links = links;
    }

    /** The result of {@code use} on the first candidate for which it succeeds. */
    <T> CompletableFuture<T> first(
            List<Transport> candidates,
            Function<Transport, Route> routes,
            Effort effort,
            Function<PeerLink, CompletableFuture<T>> use) {
        return new Search<>(candidates, routes, effort, use).next();
    }

    private record Attempt(Transport transport, Effort effort) {}

    private final class Search<T> {
        private final Queue<Attempt> attempts = new ArrayDeque<>();
        private final Map<Transport, String> reasons = new EnumMap<>(Transport.class);
        private final Function<Transport, Route> routes;
        private final Function<PeerLink, CompletableFuture<T>> use;
        private String remedy = "Give both sides a transport that reaches between them, such as tcp or auto.";

        Search(
                List<Transport> candidates,
                Function<Transport, Route> routes,
                Effort effort,
                Function<PeerLink, CompletableFuture<T>> use) {
            candidates.forEach(transport -> attempts.add(new Attempt(transport, effort)));
            this.routes = routes;
            this.use = use;
        }

        CompletableFuture<T> next() {
            for (Attempt attempt = attempts.poll(); attempt != null; attempt = attempts.poll()) {
                String objection = objection(attempt.transport());
                if (objection == null) {
                    return tryLink(attempt);
                }
                reasons.put(attempt.transport(), objection);
            }
            return CompletableFuture.failedFuture(new TransferException(
                    Kind.NO_ROUTE, "No transport reaches " + control + " (" + explain(reasons) + ")", remedy));
        }

        private @Nullable String objection(Transport transport) {
            Backend backend = engine.backends().find(transport);
            if (backend == null) {
                return "not open here";
            }
            Route route = routes.apply(transport);
            if (!route.peer().offers(transport)) {
                return "the peer does not offer it";
            }
            if (backend.canHandle(route)) {
                return null;
            }
            if (!route.peer().node().equals(engine.node())) {
                return "does not handle this memory with a peer on another node";
            }
            return route.hostOnly() ? "does not handle host memory with this peer" : "does not handle this GPU memory";
        }

        private CompletableFuture<T> tryLink(Attempt attempt) {
            Transport transport = attempt.transport();
            boolean wasResting = links.isResting(transport);
            CompletableFuture<PeerLink> link = links.link(transport, attempt.effort());
            if (wasResting && link.isCompletedExceptionally() && attempt.effort() != Effort.LAST_RESORT) {
                attempts.add(new Attempt(transport, Effort.LAST_RESORT));
            }
            return link.thenCompose(use)
                    .handle((result, error) -> error == null ? chosen(transport, result) : passOver(transport, error))
                    .thenCompose(outcome -> outcome);
        }

        private CompletableFuture<T> chosen(Transport transport, T result) {
            if (transport == Transport.TCP && engine.config().auto() && !warnedOfTcp.get()) {
                warnOfTcp();
            }
            return CompletableFuture.completedFuture(result);
        }

        /** Stays silent when the caller asked for TCP ahead of a host transport that might have worked. */
        private void warnOfTcp() {
            reasons.putAll(engine.backends().unusable());
            for (Transport better : engine.backends().order()) {
                if (better.isGpuPeerCopy()) {
                    reasons.putIfAbsent(better, "needs the data in GPU memory");
                } else if (better != Transport.TCP && !reasons.containsKey(better)) {
                    return;
                }
            }
            if (warnedOfTcp.compareAndSet(false, true)) {
                engine.meters().fallbacks(TransferMeters.Fallback.ONLY_TCP).increment();
                LOG.warn("Using TCP to {}, since nothing better works ({})", control, explain(reasons));
            }
        }

        private CompletableFuture<T> passOver(Transport transport, Throwable error) {
            TransferException ended = control.failure();
            TransferException failure = ended != null ? ended : TransferException.from(error, Kind.LINK_FAILED);
            if (ended != null || failure.kind() == Kind.OUT_OF_BOUNDS) {
                return CompletableFuture.failedFuture(failure);
            }
            reasons.put(transport, failure.reason());
            remedy = failure.remedy().isEmpty() ? remedy : failure.remedy();
            return next();
        }
    }

    private static String explain(Map<Transport, String> reasons) {
        return reasons.entrySet().stream()
                .map(reason -> reason.getKey() + ": " + reason.getValue())
                .collect(Collectors.joining("; "));
    }
}
