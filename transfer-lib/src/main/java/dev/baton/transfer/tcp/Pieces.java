package dev.baton.transfer.tcp;

import dev.baton.transfer.binding.HostMemory;
import dev.baton.transfer.spi.Memory;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/** The buffers of one gathered write or scattered read, straight over a region's memory. Neighbours are merged. */
final class Pieces {
    private final List<ByteBuffer> buffers = new ArrayList<>();
    private final Memory memory;
    /** Slicing this costs far less than a new view, which is a native call. */
    private final ByteBuffer front;

    private long start;
    private long end;

    Pieces(Memory memory) {
        this.memory = memory;
        front = HostMemory.view(memory.address(), (int) Math.min(memory.size(), Integer.MAX_VALUE));
    }

    /** Puts a header in front; call it first. */
    Pieces after(ByteBuffer header) {
        buffers.add(header);
        return this;
    }

    void add(long offset, long length) {
        if (offset != end) {
            cut();
            start = offset;
        }
        end = offset + length;
    }

    ByteBuffer[] finish() {
        cut();
        return buffers.toArray(ByteBuffer[]::new);
    }

    private void cut() {
        if (end > front.capacity()) {
            buffers.addAll(HostMemory.views(memory.address() + start, end - start));
        } else if (end > start) {
            buffers.add(front.slice((int) start, (int) (end - start)));
        }
    }
}
