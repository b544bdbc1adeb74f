package dev.baton.protocol;

import java.time.Duration;

/**
 * The routes and headers of a worker's internal HTTP interface. Bodies are JSON; streams are one JSON event a line.
 *
 * <p>With a cluster token set, every route wants it as {@code Authorization: Bearer}. A refusal outside a stream is a
 * {@link WorkerError} under its code's HTTP status. A stream reports a refusal as its last event.
 */
public final class WorkerApi {
    /** Raised by any change that an older peer would misread. Part of the {@link Fingerprint}. */
    public static final int VERSION = 3;

    /** GET: {@link WorkerStatus}. With {@link #FRONTEND_HEADER} it also renews every lease of that frontend. */
    public static final String STATUS = "/internal/status";

    /** GET: {@link ModelCard}. */
    public static final String MODEL = "/internal/model";

    /** POST {@link TokenizeRequest}: {@link TokenIds}. */
    public static final String TOKENIZE = "/internal/tokenize";

    /** POST {@link TokenIds}: {@link Detokenized}. */
    public static final String DETOKENIZE = "/internal/detokenize";

    /** POST {@link GenerateRequest}: a stream of {@link DecodeEvent}. Closing it frees everything. */
    public static final String GENERATE = "/internal/generate";

    /** POST {@link SwitchSource}: 204. What follows from it arrives on the request's stream. */
    public static final String SWITCH_SOURCE = "/internal/switch-source";

    /** POST {@link Hold}: 204. What follows from it arrives on the request's stream. */
    public static final String HOLD = "/internal/hold";

    /** POST {@link PrefillRequest}: a stream of {@link PrefillEvent}. Closing it frees everything. */
    public static final String PREFILL = "/internal/prefill";

    /** POST {@link CacheReport.Cursor}: {@link CacheReport}. */
    public static final String CACHE = "/internal/cache";

    /** POST {@link FetchRequest}: the receiver's stream of {@link FetchEvent}. Closing it ends the ticket. */
    public static final String FETCH = "/internal/fetch";

    /** POST {@link PrefillRequest}: the holder's stream of {@link FetchEvent}. It sends what is cached, and computes nothing. */
    public static final String COPY = "/internal/copy";

    /** POST {@link EmbedRequest}: a stream of {@link EmbedEvent}. Closing it frees everything. */
    public static final String EMBED = "/internal/embed";

    /** A random id of the calling frontend process. Its streams end when it stops asking for {@link #STATUS}. */
    public static final String FRONTEND_HEADER = "Baton-Frontend";

    /** The incarnation that the caller means. Any other answers {@link WorkerError.Code#RESTARTED}. */
    public static final String INCARNATION_HEADER = "Baton-Incarnation";

    public static final String REQUEST_ID_HEADER = "X-Request-ID";

    /** What a worker's TLS certificate is issued for, since its address is not known beforehand. */
    public static final String CERTIFICATE_NAME = "baton-worker";

    /** The longest that a live worker leaves a stream without an event. */
    public static final Duration HEARTBEAT = Duration.ofSeconds(1);

    public static final int MAX_BODY_BYTES = 32 << 20;

    private WorkerApi() {}
}
