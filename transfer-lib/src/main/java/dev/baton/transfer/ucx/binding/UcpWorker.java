package dev.baton.transfer.ucx.binding;

import static dev.baton.transfer.ucx.binding.UcxLibrary.check;

import com.sun.jna.Callback;
import com.sun.jna.CallbackReference;
import com.sun.jna.Pointer;
import dev.baton.transfer.TransferException;
import dev.baton.transfer.TransferException.Kind;
import dev.baton.transfer.binding.HostMemory;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A UCP worker with one endpoint, exchanging active messages. One thread at a time may use it, except for
 * {@link #wake}. After any call has thrown, it can only be closed.
 */
public final class UcpWorker implements Progress {
    public static final int HEADER_WORDS = 5;

    private static final int HEADER_BYTES = HEADER_WORDS * Long.BYTES;
    private static final int MESSAGE_ID = 1;
    /** From this size on the receiver names the destination first, so that no byte is staged in between. */
    private static final long RENDEZVOUS_BYTES = 64 * 1024;

    private static final long CLOSE_QUIET_NANOS = TimeUnit.MILLISECONDS.toNanos(100);
    private static final long CLOSE_PAUSE_NANOS = TimeUnit.MICROSECONDS.toNanos(200);
    private static final Pattern LANE = Pattern.compile("lane\\[\\d+]: +\\d+:(\\S+/\\S+)\\.\\d+ ");

    /** Gets each message during {@link #progress}. A payload that it does not place before returning is dropped. */
    public interface Receiver {
        void receive(long[] header, Payload payload);
    }

    /** Not shared: a context's registration cache calls back into a worker that was destroyed with sends unfinished. */
    private final UcpContext context;

    private final long worker;
    private final Struct pollEntry = new Struct();
    private final Struct ordinary = request(0);
    private final Struct rendezvous = request(UcpLayout.SEND_BY_RENDEZVOUS);
    private final Requests requests = new Requests();
    /** UCX reads a header until its send has ended. */
    private final List<Struct> headers = new ArrayList<>();

    private final ArrayDeque<Struct> freeHeaders = new ArrayDeque<>();
    // Fields, because JNA frees a callback that nothing in Java refers to.
    private final Ucp.MessageCallback onMessage = this::deliver;
    private final Ucp.ErrorCallback onError =
            (argument, failed, status) -> fail(UcxLibrary.failure("reach the peer", status));

    private @Nullable Receiver receiver;
    private @Nullable TransferException failure;
    private long endpoint;
    private boolean closed;

    /** @param settings as for {@link UcpContext} */
    public UcpWorker(Map<String, String> settings) {
        context = new UcpContext(settings);
        long[] created = {0};
        try (var parameters = new Struct()) {
            parameters
                    .putLong(0, UcpLayout.WORKER_MASK)
                    .putInt(UcpLayout.WORKER_THREAD_MODE, UcpLayout.SERIALIZED)
                    .putLong(UcpLayout.WORKER_FLAGS, UcpLayout.IGNORE_REQUEST_LEAK);
            check("create a worker", Ucp.ucp_worker_create(context.handle(), parameters.address(), created));
        } catch (TransferException refused) {
            context.close();
            throw refused;
        }
        worker = created[0];
    }

    public byte[] address() {
        long[] address = {0};
        long[] length = {0};
        check("make an address", Ucp.ucp_worker_get_address(worker, address, length));
        byte[] bytes = new Pointer(address[0]).getByteArray(0, (int) length[0]);
        Ucp.ucp_worker_release_address(worker, address[0]);
        return bytes;
    }

    public void connect(byte[] peerAddress, Receiver receiver) {
        this.receiver = receiver;
        int[] descriptor = {0};
        check("make a wake-up descriptor", Ucp.ucp_worker_get_efd(worker, descriptor));
        pollEntry.putInt(0, descriptor[0]).putInt(Integer.BYTES, UcpLayout.POLL_READABLE);
        try (var handler = new Struct();
                var parameters = new Struct();
                var address = new Struct(peerAddress.length)) {
            handler.putLong(0, UcpLayout.HANDLER_MASK)
                    .putInt(UcpLayout.HANDLER_ID, MESSAGE_ID)
                    .putInt(UcpLayout.HANDLER_FLAGS, UcpLayout.WHOLE_MESSAGES)
                    .putLong(UcpLayout.HANDLER_CALLBACK, addressOf(onMessage));
            check("set a handler", Ucp.ucp_worker_set_am_recv_handler(worker, handler.address()));
            parameters
                    .putLong(0, UcpLayout.ENDPOINT_MASK)
                    .putLong(
                            UcpLayout.ENDPOINT_ADDRESS, address.put(peerAddress).address())
                    .putInt(UcpLayout.ENDPOINT_ERROR_MODE, UcpLayout.REPORT_PEER_FAILURE)
                    .putLong(UcpLayout.ENDPOINT_ERROR_CALLBACK, addressOf(onError));
            long[] created = {0};
            check("reach the peer", Ucp.ucp_ep_create(worker, parameters.address(), created));
            endpoint = created[0];
        }
    }

    /** What UCX chose for this peer, as transport/device. */
    public List<String> lanes() {
        return UcpContext.namesIn(Posix.capture(stream -> Ucp.ucp_ep_print_info(endpoint, stream)), LANE);
    }

    /** Runs {@code sent}, perhaps at once, when UCX no longer reads the payload. */
    public void send(long[] header, long payload, long length, Runnable sent) {
        throwIfFailed();
        Struct buffer = (freeHeaders.isEmpty() ? newHeader() : freeHeaders.pop()).put(header);
        Struct options = length >= RENDEZVOUS_BYTES ? rendezvous : ordinary;
        long result = Ucp.ucp_am_send_nbx(
                endpoint, MESSAGE_ID, buffer.address(), HEADER_BYTES, payload, length, options.address());
        requests.track("send", result, () -> {
            freeHeaders.push(buffer);
            sent.run();
        });
    }

    @Override
    public List<String> resources() {
        return context.resources();
    }

    @Override
    public boolean progress() {
        boolean worked = Ucp.ucp_worker_progress(worker) != 0;
        throwIfFailed();
        return requests.reap(worked) || worked;
    }

    @Override
    public boolean hasRequests() {
        return !requests.isEmpty();
    }

    @Override
    public boolean sleep(int timeoutMillis) {
        byte status = Ucp.ucp_worker_arm(worker);
        if (status == UcpLayout.BUSY) {
            return false;
        }
        check("wait", status);
        Posix.poll(pollEntry.address(), 1, timeoutMillis);
        return true;
    }

    @Override
    public synchronized void wake() {
        if (!closed) {
            Ucp.ucp_worker_signal(worker);
        }
    }

    /** Needs nothing from the peer. Afterwards this process's UCX touches no payload, and no waiting action runs. */
    @Override
    public void close() {
        synchronized (this) {
            if (closed) {
                return;
            }
            closed = true;
        }
        receiver = null;
        if (endpoint != 0) {
            closeEndpoint();
        }
        requests.abandon();
        Ucp.ucp_worker_destroy(worker);
        context.close();
        headers.forEach(Struct::close);
        List.of(pollEntry, ordinary, rendezvous).forEach(Struct::close);
    }

    private void closeEndpoint() {
        try (Struct force = request(UcpLayout.FORCE_CLOSE)) {
            long result = Ucp.ucp_ep_close_nbx(endpoint, force.address());
            if (!Requests.isError(result)) {
                requests.track("close", result, () -> {});
            }
        }
        // Copies that UCX has queued cannot be cancelled, and destroying the worker under them aborts the process. What
        // is left once UCX falls quiet is waiting for the peer, and can be dropped.
        long lastWork = System.nanoTime();
        while (true) {
            if (Ucp.ucp_worker_progress(worker) != 0) {
                lastWork = System.nanoTime();
            } else if (requests.allEnded() || System.nanoTime() - lastWork > CLOSE_QUIET_NANOS) {
                return;
            } else {
                LockSupport.parkNanos(CLOSE_PAUSE_NANOS);
            }
        }
    }

    private byte deliver(long unused, long header, long headerLength, long data, long length, long parameters) {
        if (receiver == null || failure != null) {
            return UcpLayout.OK;
        }
        long attributes = new Pointer(parameters).getLong(UcpLayout.RECEIVED_ATTRIBUTES);
        var payload = new Payload(data, length, (attributes & UcpLayout.RECEIVED_BY_RENDEZVOUS) != 0);
        try {
            if (headerLength != HEADER_BYTES) {
                throw new TransferException(Kind.PROTOCOL, "A UCX message has a header of " + headerLength + " bytes");
            }
            receiver.receive(new Pointer(header).getLongArray(0, HEADER_WORDS), payload);
        } catch (RuntimeException thrown) {
            // An exception cannot cross UCX's frames, so the next progress throws it.
            fail(TransferException.from(thrown, Kind.LINK_FAILED));
        }
        return payload.fetching ? UcpLayout.IN_PROGRESS : UcpLayout.OK;
    }

    private void fail(TransferException reason) {
        if (failure == null) {
            failure = reason;
        }
    }

    private void throwIfFailed() {
        if (failure != null) {
            throw failure;
        }
    }

    private Struct newHeader() {
        var header = new Struct(HEADER_BYTES);
        headers.add(header);
        return header;
    }

    private static Struct request(int flags) {
        return new Struct()
                .putInt(0, UcpLayout.REQUEST_HAS_FLAGS | UcpLayout.REQUEST_HAS_MEMORY_TYPE)
                .putInt(UcpLayout.REQUEST_FLAGS, flags)
                .putInt(UcpLayout.REQUEST_MEMORY_TYPE, UcpLayout.HOST_MEMORY);
    }

    private static long addressOf(Callback callback) {
        return Pointer.nativeValue(CallbackReference.getFunctionPointer(callback));
    }

    /** A message's bytes, which are in a buffer of UCX's or still with the sender. */
    public final class Payload {
        private final long data;
        private final long length;
        private final boolean withSender;
        private boolean fetching;

        private Payload(long data, long length, boolean withSender) {
            this.data = data;
            this.length = length;
            this.withSender = withSender;
        }

        public long length() {
            return length;
        }

        /** Runs {@code placed}, perhaps at once, when all {@link #length} bytes are at the address. */
        public void placeAt(long address, Runnable placed) {
            if (withSender) {
                fetching = true;
                requests.track(
                        "receive", Ucp.ucp_am_recv_data_nbx(worker, data, address, length, ordinary.address()), placed);
            } else {
                HostMemory.copy(data, address, length);
                placed.run();
            }
        }
    }
}
