package dev.baton.transfer.engine;

import dev.baton.transfer.TransferException;
import dev.baton.transfer.Transport;
import dev.baton.transfer.wire.ControlConnection;
import java.util.EnumMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The links to one peer: opened on first use, rested after a failure, and probed again when the rest is over. */
final class PeerLinks {
    private static final Logger LOG = LoggerFactory.getLogger(PeerLinks.class);

    /** How hard to try for a backend that has failed before. */
    enum Effort {
        /** After its rest, start a probe but do not hold traffic for it. */
        IF_READY,
        /** After its rest, wait for the probe. */
        AWAIT_PROBE,
        /** Cut its rest short, since nothing else is left. */
        LAST_RESORT
    }

    private record Rest(long untilNanos, TransferException cause) {}

    private final EngineParts engine;
    private final ControlConnection control;
    private final Map<Transport, PeerLink> current = new EnumMap<>(Transport.class);
    private final Map<Transport, Rest> rests = new EnumMap<>(Transport.class);
    /** Also those that are still closing, and so may still hold the peer's regions. */
    private final Set<PeerLink> living = ConcurrentHashMap.newKeySet();

    PeerLinks(EngineParts engine, ControlConnection control) {
        this.engine = engine;
        this.control = control;
    }

    /** Fails with the earlier cause, at once, for a backend that is passed over. */
    CompletableFuture<PeerLink> link(Transport transport, Effort effort) {
        PeerLink opening = null;
        CompletableFuture<PeerLink> answer;
        synchronized (this) {
            TransferException ended = control.failure();
            if (ended != null) {
                return CompletableFuture.failedFuture(ended);
            }
            Rest rest = rests.get(transport);
            PeerLink link = current.get(transport);
            if (link == null) {
                if (rest != null && effort != Effort.LAST_RESORT && System.nanoTime() - rest.untilNanos() < 0) {
                    return CompletableFuture.failedFuture(rest.cause());
                }
                link = opening = new PeerLink(engine, control, transport, this::failed);
                current.put(transport, link);
                living.add(link);
            }
            answer = rest != null && effort == Effort.IF_READY && !link.ready().isDone()
                    ? CompletableFuture.failedFuture(rest.cause())
                    : link.ready();
        }
        if (opening != null) {
            open(opening);
        }
        return answer;
    }

    synchronized boolean isResting(Transport transport) {
        return rests.containsKey(transport);
    }

    void checkProgress() {
        living.forEach(PeerLink::checkProgress);
    }

    CompletableFuture<?> revoke(long region) {
        return onEach(link -> link.revoke(region));
    }

    CompletableFuture<?> close(TransferException cause) {
        return onEach(link -> link.close(cause));
    }

    private CompletableFuture<?> onEach(Function<PeerLink, CompletableFuture<?>> action) {
        Set<PeerLink> links;
        synchronized (this) {
            links = Set.copyOf(living);
        }
        return CompletableFuture.allOf(links.stream().map(action).toArray(CompletableFuture[]::new));
    }

    private void open(PeerLink link) {
        link.closed().thenRun(() -> living.remove(link));
        link.ready().thenRun(() -> {
            if (endRest(link) != null) {
                LOG.info("Transport {} reaches {} again", link.transport(), control);
            }
        });
        link.open();
    }

    private synchronized @Nullable Rest endRest(PeerLink link) {
        return link.equals(current.get(link.transport())) ? rests.remove(link.transport()) : null;
    }

    private void failed(PeerLink link, TransferException cause) {
        boolean first;
        synchronized (this) {
            first = current.remove(link.transport(), link);
            if (first) {
                long until = System.nanoTime() + engine.config().restPeriod().toNanos();
                rests.put(link.transport(), new Rest(until, cause));
            }
        }
        if (first && control.failure() == null && link.ready().isDone()) {
            engine.meters().fallbacks(TransferMeters.Fallback.LINK_FAILED).increment();
            LOG.warn(
                    "Transport {} to {} failed and rests for {} ms: {}",
                    link.transport(),
                    control,
                    engine.config().restPeriod().toMillis(),
                    cause.getMessage());
        }
        link.close(cause);
    }
}
