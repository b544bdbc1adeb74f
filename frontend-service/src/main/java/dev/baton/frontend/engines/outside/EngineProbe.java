package dev.baton.frontend.engines.outside;

import dev.baton.frontend.cluster.Probe;
import dev.baton.frontend.cluster.Worker;
import dev.baton.frontend.cluster.WorkerFault;
import dev.baton.frontend.engines.files.Vocabulary;
import dev.baton.protocol.BlockLayout;
import dev.baton.protocol.Fingerprint;
import dev.baton.protocol.Role;
import dev.baton.protocol.WorkerApi;
import dev.baton.protocol.WorkerStatus;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;

/** Polls one outside worker, and tells of it in the terms that placement has for Baton's own. */
final class EngineProbe implements Probe {
    /** The unit of cached prefixes. A prompt with less than this uncached is not worth a second call and a transfer. */
    private static final int BLOCK_TOKENS = 128;

    private static final int GUESSED_CACHE_TOKENS = 1 << 18;

    /** The engines do not tell it, so their caches are counted in tokens. */
    private static final int BYTES_PER_TOKEN = 1;

    private final OutsideModel model;
    private final Role role;
    private final WorkerServer server;
    private final StallWatch stall;

    /** The last that was identified, unless the address has since refused a connection. */
    private @Nullable Peer peer;

    /** No poll has failed since then. */
    private boolean current;

    EngineProbe(OutsideModel model, Role role, WorkerServer server) {
        this.model = model;
        this.role = role;
        this.server = server;
        this.stall = new StallWatch(model.settings().stallTimeout(), System::nanoTime);
    }

    @Override
    public Mono<Sighting> read(@Nullable Worker last) {
        return Mono.defer(() -> {
            Peer before = lastPeer();
            return peer().flatMap(known -> model.adapter().gauges(server).map(gauges -> {
                        boolean hasWork = gauges.running() + gauges.waiting() > 0 || (last != null && last.hasClaims());
                        return new Sighting(status(known, gauges, hasWork), known);
                    }))
                    .doOnError(error -> failed(before, error));
        });
    }

    private synchronized @Nullable Peer lastPeer() {
        return peer;
    }

    private synchronized Mono<Peer> peer() {
        return current && peer != null ? Mono.just(peer) : identify();
    }

    private Mono<Peer> identify() {
        Adapter adapter = model.adapter();
        return adapter.identify(server, role)
                .delayUntil(identity ->
                        adapter.tokenize(server, identity, Vocabulary.PROBE).doOnNext(this::checkProbe))
                .map(this::identified);
    }

    /** Under another tokenizer's ids, every answer would be garbage. */
    private void checkProbe(int[] ids) {
        if (!model.files().vocabulary().spellsProbe(ids)) {
            throw WorkerFault.broken("its tokenizer is not that of " + model.setting("files"));
        }
    }

    private synchronized Peer identified(Identity identity) {
        Peer known = peer != null && peer.identity().equals(identity)
                ? peer
                : new Peer(
                        UUID.randomUUID().toString(),
                        model.adapter(),
                        server,
                        identity,
                        model.files(),
                        model.settings(),
                        new LongAdder(),
                        new HandOvers());
        if (known.contextLimit() == 0) {
            throw WorkerFault.broken("it does not tell its context length, so set " + model.setting("context-size"));
        }
        peer = known;
        current = true;
        return known;
    }

    /** No engine tells when it started, but each takes far longer to start than a poll's interval. */
    private synchronized void failed(@Nullable Peer before, Throwable error) {
        if (!Objects.equals(before, peer)) {
            // A later reading has found a new worker there.
            return;
        }
        current = false;
        if (WorkerFault.of(error).kind() == WorkerFault.Kind.UNREACHABLE) {
            peer = null;
        }
    }

    private WorkerStatus status(Peer known, Gauges gauges, boolean hasWork) {
        Identity identity = known.identity();
        boolean stalled = stall.isStalled(
                gauges.progress() + known.events().doubleValue(),
                hasWork,
                () -> model.adapter().trial(server, identity));
        int capacity = gauges.kvTokensCapacity();
        long cacheTokens = !identity.caches() ? 0 : capacity > 0 ? capacity : GUESSED_CACHE_TOKENS;
        boolean prefills = role == Role.PREFILL;
        return new WorkerStatus(
                server.url().getAuthority(),
                known.incarnation(),
                role,
                0,
                stalled
                        ? WorkerStatus.State.STUCK
                        : gauges.draining() ? WorkerStatus.State.DRAINING : WorkerStatus.State.READY,
                model.name(),
                new Fingerprint(model.weights(), "", false, "", BLOCK_TOKENS, identity.transport(), WorkerApi.VERSION),
                identity.transport().equals(Identity.UNSPLIT) || !model.isSplit()
                        ? List.of()
                        : List.of(identity.transport()),
                known.contextLimit(),
                BYTES_PER_TOKEN,
                new WorkerStatus.Cache(BlockLayout.byPosition(BLOCK_TOKENS), 0, 0, cacheTokens * BYTES_PER_TOKEN, 0, 0),
                0,
                "",
                new WorkerStatus.Load(
                        gauges.kvTokensInUse(),
                        capacity,
                        gauges.running(),
                        gauges.waiting(),
                        prefills ? 0 : gauges.running(),
                        0,
                        // A decode worker's figure is mostly that of waiting for transfers.
                        prefills ? gauges.prefillTokensPerSecond() : 0,
                        Map.of()),
                null);
    }
}
