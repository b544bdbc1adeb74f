package dev.baton.frontend.engines.outside;

import dev.baton.frontend.cluster.WorkerFault;
import dev.baton.frontend.routing.GenerationRequest;
import dev.baton.frontend.routing.Lack;
import dev.baton.protocol.Role;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;
import tools.jackson.databind.JsonNode;

/**
 * One outside engine's wire protocol. It holds no state, and knows nothing of retries or deadlines. A reply that tells of
 * an error is thrown, or signalled, as a {@link WorkerFault}.
 */
public interface Adapter {
    /** As in {@code baton.models.NAME.engine}. */
    String name();

    /** Asks a newly found worker what it is. It fails if the worker cannot have this role. */
    Mono<Identity> identify(WorkerServer server, Role role);

    Mono<Gauges> gauges(WorkerServer server);

    /** Has the worker generate one token by itself, which shows that its engine is not hung. */
    default Mono<?> trial(WorkerServer server, Identity identity) {
        return server.post(new Call(
                "/v1/completions",
                identity.body().putPOJO("prompt", new int[] {0}).put("max_tokens", 1)));
    }

    /** Adds no BOS, and takes the name of a control token for that token. */
    default Mono<int[]> tokenize(WorkerServer server, Identity identity, String text) {
        return server.post(new Call(
                        "/tokenize", identity.body().put("prompt", text).put("add_special_tokens", false)))
                .map(reply -> Chunk.ids(reply.required("tokens")));
    }

    /** An option of the request that this worker cannot honour. */
    Optional<Lack> lack(GenerationRequest request, Identity identity);

    /** Whether a repetition penalty falls on the prompt's tokens too, and so is the same after a resumption. */
    boolean penalisesPrompt();

    /** Whether the decode leg starts with the prefill leg. Otherwise it starts from that leg's {@link Receipt}. */
    boolean startsBothLegs();

    Call prefill(Job job);

    Receipt ticket(Job job, JsonNode prefillReply);

    /** {@code ticket} is null when the worker is to read the prompt itself, or both legs start together. */
    Call decode(Job job, @Nullable Receipt ticket);

    /** Reads an event of the decode leg, which has brought {@code received} tokens before. */
    Chunk chunk(Job job, @Nullable Receipt ticket, JsonNode event, int received);

    /** What a reply with this status means. */
    default WorkerFault fault(int status, JsonNode body) {
        return EngineErrors.of(status, body);
    }
}
