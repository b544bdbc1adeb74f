package dev.baton.frontend.cluster;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.springframework.core.io.buffer.DataBuffer;
import org.springframework.core.io.buffer.DataBufferUtils;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.ObjectReader;

/**
 * Turns one stream's chunks into events. Spring's own decoder reads hundreds of chunks ahead and keeps a parser for
 * each stream; this holds only an unfinished line, which is never taken for an event.
 */
final class LineDecoder<E> {
    static final int MAX_LINE_BYTES = 1 << 20;
    private static final byte[] NOTHING = {};

    private final ObjectReader reader;
    private byte[] unfinished = NOTHING;

    LineDecoder(ObjectReader reader) {
        this.reader = reader;
    }

    /** Releases the chunk. */
    List<E> decode(DataBuffer chunk) {
        int length = chunk.readableByteCount();
        byte[] bytes = Arrays.copyOf(unfinished, unfinished.length + length);
        chunk.read(bytes, unfinished.length, length);
        DataBufferUtils.release(chunk);

        var events = new ArrayList<E>(1);
        int start = 0;
        for (int i = unfinished.length; i < bytes.length; i++) {
            if (bytes[i] == '\n') {
                if (i > start) {
                    events.add(parse(bytes, start, i));
                }
                start = i + 1;
            }
        }
        if (bytes.length - start > MAX_LINE_BYTES) {
            throw WorkerFault.broken("an event is longer than " + MAX_LINE_BYTES + " bytes");
        }
        unfinished = start == bytes.length ? NOTHING : Arrays.copyOfRange(bytes, start, bytes.length);
        return events;
    }

    private E parse(byte[] bytes, int start, int end) {
        try {
            return reader.readValue(bytes, start, end - start);
        } catch (JacksonException e) {
            // Jackson's message may quote generated text, which must stay out of the log.
            throw WorkerFault.broken("an event is not of this protocol version");
        }
    }
}
