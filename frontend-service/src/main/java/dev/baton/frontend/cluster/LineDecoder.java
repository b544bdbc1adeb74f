package dev.baton.frontend.cluster;

import java.io.ByteArrayOutputStream;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;

/**
 * Turns one stream's chunks into events. Spring's own decoder reads hundreds of chunks ahead and keeps a parser for
 * each stream; this holds only an unfinished line, which is never taken for an event.
 */
public final class LineDecoder<E> {
    /** Reads one line, and returns null if it is no event. */
    public interface Parser<E> {
        @Nullable
        E parse(byte[] bytes, int start, int length);
    }

    private final Parser<E> parser;
    private final int maxLineBytes;
    private @Nullable ByteArrayOutputStream unfinished;

    public LineDecoder(Parser<E> parser, int maxLineBytes) {
        this.parser = parser;
        this.maxLineBytes = maxLineBytes;
    }

    public List<E> decode(byte[] bytes) {
        var events = new ArrayList<E>(1);
        int start = 0;
        for (int i = 0; i < bytes.length; i++) {
            if (bytes[i] != '\n') {
                continue;
            }
            if (unfinished != null) {
                byte[] line = keep(bytes, start, i).toByteArray();
                unfinished = null;
                parse(line, 0, line.length, events);
            } else if (i > start) {
                parse(bytes, start, i - start, events);
            }
            start = i + 1;
        }
        if (start < bytes.length) {
            keep(bytes, start, bytes.length);
        }
        return events;
    }

    private ByteArrayOutputStream keep(byte[] bytes, int start, int end) {
        if (unfinished == null) {
            unfinished = new ByteArrayOutputStream();
        }
        if (unfinished.size() + end - start > maxLineBytes) {
            throw WorkerFault.broken("an event is longer than " + maxLineBytes + " bytes");
        }
        unfinished.write(bytes, start, end - start);
        return unfinished;
    }

    private void parse(byte[] bytes, int start, int length, List<E> events) {
        try {
            E event = parser.parse(bytes, start, length);
            if (event != null) {
                events.add(event);
            }
        } catch (JacksonException e) {
            // Jackson's message may quote generated text, which must stay out of the log.
            throw WorkerFault.broken("an event is not of this protocol version");
        }
    }
}
