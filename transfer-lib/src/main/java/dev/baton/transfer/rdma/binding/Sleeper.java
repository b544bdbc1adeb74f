package dev.baton.transfer.rdma.binding;

import com.sun.jna.Native;
import java.util.BitSet;
import java.util.List;

/** Lets one thread sleep in {@code poll} on some descriptors, until another stops it. */
public final class Sleeper implements AutoCloseable {
    static final int POLLFD_BYTES = 8;
    static final int POLLFD_EVENTS = 4;
    static final int POLLFD_REVENTS = 6;

    private final int count;
    private final int stopDescriptor;
    private final Struct entries;

    public Sleeper(List<Integer> descriptors) {
        count = descriptors.size();
        stopDescriptor = Posix.eventfd(0, Posix.O_CLOEXEC);
        if (stopDescriptor < 0) {
            throw new VerbsException("eventfd", Native.getLastError());
        }
        entries = new Struct((count + 1) * POLLFD_BYTES);
        for (int i = 0; i <= count; i++) {
            entries.bytes().putInt(i * POLLFD_BYTES, i < count ? descriptors.get(i) : stopDescriptor);
            entries.bytes().putShort(i * POLLFD_BYTES + POLLFD_EVENTS, (short) Posix.POLLIN);
        }
    }

    /** The positions of the descriptors that have news; none once stopped. */
    public BitSet sleep() {
        while (Posix.poll(entries.address(), count + 1L, -1) < 0) {
            int errno = Native.getLastError();
            if (errno != Posix.EINTR) {
                throw new VerbsException("poll", errno);
            }
        }
        var ready = new BitSet();
        if (happened(count) != 0) {
            return ready;
        }
        for (int i = 0; i < count; i++) {
            ready.set(i, happened(i) != 0);
            if ((happened(i) & ~Posix.POLLIN) != 0) {
                // A removed device reports its error for ever, and poll skips a negative descriptor.
                entries.bytes().putInt(i * POLLFD_BYTES, -1);
            }
        }
        return ready;
    }

    public void stop() {
        Posix.eventfd_write(stopDescriptor, 1);
    }

    /** Only once the sleeping thread has ended. */
    @Override
    public void close() {
        Posix.close(stopDescriptor);
        entries.close();
    }

    private int happened(int position) {
        return entries.bytes().getShort(position * POLLFD_BYTES + POLLFD_REVENTS);
    }
}
