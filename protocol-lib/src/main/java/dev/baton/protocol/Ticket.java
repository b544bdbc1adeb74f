package dev.baton.protocol;

import com.fasterxml.jackson.annotation.JsonInclude;
import org.jspecify.annotations.Nullable;

/**
 * A decode worker's invitation to send it the blocks of one request.
 *
 * @param epoch blocks of any other epoch are ignored, so a prefill worker that wakes up late does no harm
 * @param from the first position that the decode worker lacks: the end of a block
 * @param transferAddress where its block listener is
 * @param key in Base64, what the blocks must be sealed under. Only a worker that speaks TLS issues one
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record Ticket(
        long id,
        int epoch,
        int from,
        String transferAddress,
        String decodeIncarnation,
        @Nullable String key) {

    /** For blocks that travel unsealed. */
    public Ticket(long id, int epoch, int from, String transferAddress, String decodeIncarnation) {
        this(id, epoch, from, transferAddress, decodeIncarnation, null);
    }

    public Ticket reissued(int epoch, int from) {
        return new Ticket(id, epoch, from, transferAddress, decodeIncarnation, key);
    }

    /** Without the key, since Spring logs bodies at its debug level. */
    @Override
    public String toString() {
        return "Ticket[%d, epoch %d, from %d, to %s]".formatted(id, epoch, from, transferAddress);
    }
}
