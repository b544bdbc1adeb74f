package dev.baton.frontend.request;

import dev.baton.frontend.error.ApiException;
import java.nio.ByteBuffer;
import java.nio.charset.Charset;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;
import org.springframework.core.io.buffer.DataBuffer;
import org.springframework.core.io.buffer.DataBufferUtils;
import org.springframework.http.HttpHeaders;
import org.springframework.http.InvalidMediaTypeException;
import org.springframework.http.MediaType;
import org.springframework.http.server.reactive.ServerHttpRequest;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Scheduler;

/** Reads bodies as JSON whatever their content type says, since {@code curl -d} calls them forms. */
public final class RequestBodies {
    /** A body's strings, the prompt rendered from them, and that prompt on its way to the tokenizer. */
    private static final int HEAP_PER_BODY_BYTE = 5;

    /** A node of the tree, and its copy for the template. */
    private static final int HEAP_PER_VALUE = 128;

    private final int maxBytes;
    private final Scheduler parsers;

    /** The scheduler's few threads bound the heap that parsing needs for a moment, outside any budget. */
    public RequestBodies(int maxBytes, Scheduler parsers) {
        this.maxBytes = maxBytes;
        this.parsers = parsers;
    }

    /** The body's object, emitted off the event loop. Its memory stays on {@code share}. */
    public Mono<Field> read(ServerHttpRequest request, MemoryBudget.Share share) {
        HttpHeaders headers = request.getHeaders();
        if (headers.getContentLength() > maxBytes) {
            return Mono.error(tooLarge());
        }
        String encoding = headers.getFirst(HttpHeaders.CONTENT_ENCODING);
        if (encoding != null && !encoding.equalsIgnoreCase("identity")) {
            return Mono.error(new ApiException(
                    415,
                    "unsupported_encoding",
                    null,
                    "Content-Encoding " + ApiException.quote(encoding) + " is not supported. Send the body as it is."));
        }
        var arrived = new Arrived(share);
        return request.getBody()
                .map(arrived::append)
                .last(0)
                .timeout(Limits.BODY_ARRIVAL, Mono.error(RequestBodies::tooSlow))
                .publishOn(parsers)
                .map(length -> {
                    JsonBody.Parsed body = JsonBody.parse(arrived.take(), declaredCharset(headers));
                    share.set((long) length * HEAP_PER_BODY_BYTE + (long) body.values() * HEAP_PER_VALUE);
                    return body.root();
                });
    }

    private static @Nullable Charset declaredCharset(HttpHeaders headers) {
        try {
            MediaType type = headers.getContentType();
            return type == null ? null : type.getCharset();
        } catch (InvalidMediaTypeException e) {
            return null;
        }
    }

    private ApiException tooLarge() {
        return new ApiException(
                413,
                "request_too_large",
                null,
                "The request body is larger than the limit of " + maxBytes + " bytes (baton.api.max-body-size).");
    }

    private static ApiException tooSlow() {
        return new ApiException(
                408,
                "request_timeout",
                null,
                "The request body did not arrive within the limit of " + Limits.BODY_ARRIVAL.toSeconds() + " s.");
    }

    /** Grows with what has arrived, so that a Content-Length alone reserves nothing. */
    private final class Arrived {
        private final MemoryBudget.Share share;
        private byte[] bytes = {};
        private int length;

        Arrived(MemoryBudget.Share share) {
            this.share = share;
        }

        /** Releases the buffer, and returns the length so far. */
        int append(DataBuffer buffer) {
            try {
                copy(buffer);
                return length;
            } finally {
                DataBufferUtils.release(buffer);
            }
        }

        private void copy(DataBuffer buffer) {
            int count = buffer.readableByteCount();
            if (count > maxBytes - length) {
                throw tooLarge();
            }
            if (count > bytes.length - length) {
                int capacity = (int) Math.min(maxBytes, Math.max(2L * bytes.length, length + count));
                share.set(capacity);
                bytes = Arrays.copyOf(bytes, capacity);
            }
            buffer.read(bytes, length, count);
            length += count;
        }

        ByteBuffer take() {
            ByteBuffer whole = ByteBuffer.wrap(bytes, 0, length);
            bytes = new byte[0];
            return whole;
        }
    }
}
