package dev.baton.transfer;

import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import org.jspecify.annotations.Nullable;

/** A failure to set up or finish a transfer: its kind, why it happened, and what to do about it. */
public final class TransferException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    /** What went wrong, for callers that react differently to each. */
    public enum Kind {
        /** A setting has a value that cannot work. */
        INVALID_CONFIG,
        /** A backend, port or device cannot be used on this machine. */
        UNAVAILABLE,
        /** Memory could not be allocated or pinned, or a named limit was reached. */
        EXHAUSTED,
        /** The two sides have different cluster tokens. */
        UNAUTHORIZED,
        /** No backend can reach this peer with this kind of memory. */
        NO_ROUTE,
        /** A range lies outside its region, or the region is not registered. */
        OUT_OF_BOUNDS,
        /** One backend's link broke. The peer may be alive, and part of the bytes may still arrive. */
        LINK_FAILED,
        /** The peer is unreachable, has gone, or has been silent for too long. */
        PEER_LOST,
        /** The peer sent something that is not this protocol. */
        PROTOCOL,
        /** This side closed the engine, connection or region. */
        CLOSED
    }

    private final Kind kind;
    private final String reason;
    private final String remedy;

    public TransferException(Kind kind, String reason) {
        this(kind, reason, "", null);
    }

    public TransferException(Kind kind, String reason, String remedy) {
        this(kind, reason, remedy, null);
    }

    /** Give the reason as a clause without a full stop, and the remedy as a sentence or as "". */
    public TransferException(Kind kind, String reason, String remedy, @Nullable Throwable cause) {
        super(remedy.isEmpty() ? reason : reason + ". " + remedy, cause);
        this.kind = kind;
        this.reason = reason;
        this.remedy = remedy;
    }

    /** The failure inside a future's wrapper. Anything of another type becomes the cause of one of kind {@code otherwise}. */
    public static TransferException from(Throwable failure, Kind otherwise) {
        Throwable cause = failure.getCause();
        if (cause != null && (failure instanceof CompletionException || failure instanceof ExecutionException)) {
            return from(cause, otherwise);
        }
        return failure instanceof TransferException typed
                ? typed
                : new TransferException(otherwise, failure.toString(), "", failure);
    }

    public Kind kind() {
        return kind;
    }

    public String reason() {
        return reason;
    }

    /** Empty when the operator has nothing to change. */
    public String remedy() {
        return remedy;
    }
}
