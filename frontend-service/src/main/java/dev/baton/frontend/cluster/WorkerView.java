package dev.baton.frontend.cluster;

import dev.baton.protocol.Role;
import dev.baton.protocol.WorkerApi;
import dev.baton.protocol.WorkerError;
import dev.baton.protocol.WorkerStatus;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One entry of {@code /v1/cluster}.
 *
 * @param live null with a {@code fault}
 */
record WorkerView(
        Endpoint endpoint,
        @Nullable WorkerStatus live,
        @Nullable WorkerFault fault) {

    /** Equal for two addresses of one worker. */
    String identity() {
        return live == null ? endpoint.pool().key(endpoint.url()) : live.incarnation();
    }

    /** A worker of an embedding model needs no partner, and is none. */
    private boolean embeds() {
        Worker known = endpoint.worker();
        return known != null && known.card().embeds();
    }

    /** Of a worker that does not answer it tells who it last was, and no load. */
    Map<String, @Nullable Object> toJson(List<WorkerView> all) {
        Worker known = endpoint.worker();
        WorkerStatus status = live == null && known != null ? known.status() : live;
        Pool pool = endpoint.pool();
        Role role = status == null ? pool.role() : status.role();
        var json = new LinkedHashMap<String, @Nullable Object>();
        json.put("id", status == null ? null : status.id());
        json.put("role", role == null ? null : role.label());
        json.put("engine", pool.engine());
        json.put("url", endpoint.url());
        json.put("pid", status == null || !isOwn() ? null : status.pid());
        json.put("state", state());
        json.put("reason", reason(all));
        json.put("model", status == null ? pool.model() : status.model());
        json.put("transports", status == null ? List.of() : status.transports());
        json.put("kv_tokens_in_use", live == null ? 0 : live.load().kvTokensInUse());
        json.put("kv_tokens_capacity", live == null ? 0 : live.load().kvTokensCapacity());
        if (live != null) {
            WorkerStatus.Load load = live.load();
            json.put("running", load.running());
            json.put("waiting", load.waiting());
            json.put("generating", load.generating());
            json.put("pending_prompt_tokens", load.pendingPromptTokens());
            json.put("prefill_tokens_per_second", load.prefillTokensPerSecond());
            json.put("context_limit", live.contextLimit());
            json.put("kv_bytes_per_token", isOwn() ? live.kvBytesPerToken() : 0);
            if (isOwn() && known != null && live.fingerprint().protocolVersion() == WorkerApi.VERSION) {
                json.put("cache", cache(live.cache(), known));
            }
            WorkerStatus.Activity activity = live.activity();
            if (activity != null) {
                json.put("prompt_tokens_computed", activity.promptTokensComputed());
                json.put("threads", threads(activity, live.corePool()));
                json.put("links", links(activity, all));
            }
            json.put("incarnation", live.incarnation());
            if (isOwn()) {
                json.put("fingerprint", live.fingerprint().fields());
            }
            json.put(
                    "circuit", known == null ? "closed" : known.circuit().name().toLowerCase(Locale.ROOT));
        }
        return json;
    }

    private static Map<String, Object> threads(WorkerStatus.Activity activity, String pool) {
        var json = new LinkedHashMap<String, Object>();
        json.put("own", activity.ownThreads());
        json.put("in_use", activity.threadsInUse());
        json.put("pool", pool);
        return json;
    }

    /** The transport to each worker that it has sent blocks to, by that one's id. */
    private static Map<String, String> links(WorkerStatus.Activity activity, List<WorkerView> all) {
        var json = new LinkedHashMap<String, String>();
        all.stream().map(WorkerView::live).filter(Objects::nonNull).forEach(receiver -> {
            String transport = activity.linkTransports().get(receiver.incarnation());
            if (transport != null) {
                json.put(receiver.id(), transport);
            }
        });
        return json;
    }

    private static Map<String, Long> cache(WorkerStatus.Cache cache, Worker known) {
        var json = new LinkedHashMap<String, Long>();
        json.put("blocks", (long) known.cache().reportedBlocks());
        json.put("memory_bytes", cache.memoryBytes());
        json.put("memory_capacity", cache.memoryCapacity());
        json.put("disk_bytes", cache.diskBytes());
        json.put("disk_capacity", cache.diskCapacity());
        return json;
    }

    private String state() {
        if (live != null) {
            return live.state().label();
        }
        return unauthorized() ? "unauthorized" : "unreachable";
    }

    private @Nullable String reason(List<WorkerView> all) {
        if (unauthorized()) {
            return "the worker does not accept this frontend's "
                    + (isOwn()
                            ? "baton.cluster-token"
                            : "baton.models." + endpoint.pool().model() + ".api-key");
        }
        if (fault != null) {
            return fault.getMessage();
        }
        if (!endpoint.listed()) {
            return "no longer in DNS or the settings, so it gets no new requests";
        }
        if (live == null || embeds()) {
            return null;
        }
        List<WorkerStatus> peers = all.stream()
                .filter(other -> !other.embeds()
                        && Objects.equals(
                                other.endpoint.pool().model(), endpoint.pool().model()))
                .map(WorkerView::live)
                .filter(Objects::nonNull)
                .toList();
        Worker known = endpoint.worker();
        boolean stranded = known != null
                && known.profile().needsSender()
                && peers.stream().noneMatch(peer -> peer.role() == Role.PREFILL);
        return stranded
                ? "it cannot read prompts, and no prefill worker answers"
                : Pairing.mismatch(live, peers)
                        .orElse(known == null ? null : known.profile().trouble());
    }

    private boolean isOwn() {
        return endpoint.pool().engine().equals(Profile.BATON);
    }

    private boolean unauthorized() {
        return fault != null && fault.code() == WorkerError.Code.UNAUTHORIZED;
    }
}
