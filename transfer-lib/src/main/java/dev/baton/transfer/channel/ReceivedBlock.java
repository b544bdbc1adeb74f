package dev.baton.transfer.channel;

import dev.baton.transfer.Transport;
import dev.baton.transfer.binding.HostMemory;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * A block in contiguous host memory. It may be kept and passed between threads, and stays valid until it is closed,
 * whatever happens to its connection, listener or engine. Blocks may be closed in any order.
 */
public final class ReceivedBlock implements AutoCloseable {
    private final byte[] header;
    private final long address;
    private final long size;
    private final Transport transport;
    private final Runnable release;
    private final AtomicBoolean closed = new AtomicBoolean();

    ReceivedBlock(byte[] header, long address, long size, Transport transport, Runnable release) {
        this.header = header;
        this.address = address;
        this.size = size;
        this.transport = transport;
        this.release = release;
    }

    public byte[] header() {
        return header;
    }

    public long address() {
        if (closed.get()) {
            throw new IllegalStateException("The block is closed");
        }
        return address;
    }

    public long size() {
        return size;
    }

    /** Fresh views of the memory, in order: one for each GiB begun. */
    public List<ByteBuffer> buffers() {
        return HostMemory.views(address(), size);
    }

    public Transport transport() {
        return transport;
    }

    /** Returns the credit to the sender, without waiting. Closing twice is harmless. */
    @Override
    public void close() {
        if (closed.compareAndSet(false, true)) {
            release.run();
        }
    }
}
