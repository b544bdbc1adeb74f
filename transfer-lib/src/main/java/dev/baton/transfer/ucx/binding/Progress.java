package dev.baton.transfer.ucx.binding;

import java.util.List;

/** What it takes to keep a UCP worker going. One thread at a time may use it, except for {@link #wake}. */
public interface Progress extends AutoCloseable {
    /** What UCX may choose from, as transport/device. */
    List<String> resources();

    /** Lets UCX work, and says whether anything happened. */
    boolean progress();

    boolean hasRequests();

    /** Sleeps until an event, {@link #wake} or the timeout. False if UCX wants {@link #progress} instead. */
    boolean sleep(int timeoutMillis);

    /** Ends the current or the next {@link #sleep}. From any thread, at any time. */
    void wake();

    @Override
    void close();
}
