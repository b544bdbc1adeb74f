package dev.baton.transfer.ucx.binding;

/** Constants and field offsets of the UCP API, which its releases keep. Every struct starts with a mask of set fields. */
final class UcpLayout {
    /** Room for any struct below. UCX reads only the fields that the mask names. */
    static final int STRUCT_BYTES = 256;

    static final byte OK = 0;
    static final byte IN_PROGRESS = 1;
    static final byte BUSY = -15;
    static final byte LAST_ERROR = -100;

    static final long CONTEXT_MASK = 1;
    static final int CONTEXT_FEATURES = 8;
    static final long MESSAGES_AND_WAKEUP = 1 << 6 | 1 << 4;

    static final long WORKER_MASK = 1 | 1 << 5;
    static final int WORKER_THREAD_MODE = 8;
    static final int WORKER_FLAGS = 168;
    static final int SERIALIZED = 1;
    static final long IGNORE_REQUEST_LEAK = 1;

    static final long ENDPOINT_MASK = 1 | 1 << 1 | 1 << 2;
    static final int ENDPOINT_ADDRESS = 8;
    static final int ENDPOINT_ERROR_MODE = 16;
    static final int ENDPOINT_ERROR_CALLBACK = 24;
    static final int REPORT_PEER_FAILURE = 1;

    static final long HANDLER_MASK = 1 | 1 << 1 | 1 << 2;
    static final int HANDLER_ID = 8;
    static final int HANDLER_FLAGS = 12;
    static final int HANDLER_CALLBACK = 16;
    static final int WHOLE_MESSAGES = 1;

    static final int RECEIVED_ATTRIBUTES = 0;
    static final long RECEIVED_BY_RENDEZVOUS = 1 << 17;

    static final int REQUEST_HAS_FLAGS = 1 << 4;
    static final int REQUEST_HAS_MEMORY_TYPE = 1 << 6;
    static final int REQUEST_FLAGS = 4;
    static final int REQUEST_MEMORY_TYPE = 48;
    static final int HOST_MEMORY = 0;
    static final int SEND_BY_RENDEZVOUS = 1 << 2;
    static final int FORCE_CLOSE = 1;

    static final int POLL_READABLE = 1;

    private UcpLayout() {}
}
