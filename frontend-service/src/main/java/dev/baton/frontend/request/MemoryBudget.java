package dev.baton.frontend.request;

import dev.baton.frontend.error.ApiException;
import java.util.concurrent.atomic.AtomicLong;

/**
 * The heap that all requests together may fill with bodies, prompts and unsent replies. Each is within its own limits,
 * so only this keeps many at once from exhausting the heap.
 */
public final class MemoryBudget {
    /** Each request has this much outside the budget, so that large ones cannot shut out an ordinary chat. */
    static final long ALLOWANCE_BYTES = 16 << 10;

    private final long capacity;
    private final AtomicLong used = new AtomicLong();

    public MemoryBudget(long capacity) {
        this.capacity = capacity;
    }

    /** A share for one request, empty at first. */
    public Share open() {
        return new Share();
    }

    /** What one request holds. */
    public final class Share implements AutoCloseable {
        private long held;
        private boolean closed;

        private Share() {}

        /** Counts more bytes, or refuses the request. */
        public synchronized void add(long bytes) {
            set(held + bytes);
        }

        /** Counts these bytes in place of all earlier ones, or refuses the request. */
        public synchronized void set(long bytes) {
            if (closed) {
                return;
            }
            if (charged(bytes) > capacity) {
                throw ApiException.pastLimit(
                        "",
                        "asks for more than the " + (capacity >> 20) + " MiB that the frontend can hold for requests."
                                + " Stream the reply, ask for less, or give the frontend a larger heap");
            }
            long growth = charged(bytes) - charged(held);
            if (growth != 0 && used.addAndGet(growth) > capacity && growth > 0) {
                used.addAndGet(-growth);
                throw ApiException.busy("overloaded", "The frontend's memory is taken by other large requests.");
            }
            held = bytes;
        }

        @Override
        public synchronized void close() {
            set(0);
            closed = true;
        }

        private static long charged(long bytes) {
            return Math.max(0, bytes - ALLOWANCE_BYTES);
        }
    }
}
