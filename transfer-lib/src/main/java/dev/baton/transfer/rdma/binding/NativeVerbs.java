package dev.baton.transfer.rdma.binding;

import com.sun.jna.Native;
import com.sun.jna.NativeLibrary;
import com.sun.jna.Platform;
import com.sun.jna.Pointer;
import dev.baton.transfer.TransferException;
import dev.baton.transfer.TransferException.Kind;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The real libibverbs. */
public final class NativeVerbs implements Verbs {
    private static final Logger LOG = LoggerFactory.getLogger(NativeVerbs.class);
    private static final int ACCESS =
            Abi.IBV_ACCESS_LOCAL_WRITE | Abi.IBV_ACCESS_REMOTE_WRITE | Abi.IBV_ACCESS_REMOTE_READ;
    private static @Nullable NativeVerbs loaded;

    private final NativeLibrary library;

    private NativeVerbs(NativeLibrary library) {
        this.library = library;
    }

    /** Throws a {@link TransferException} where the library is missing or too old. */
    public static synchronized Verbs load() {
        if (loaded == null) {
            loaded = link("libibverbs.so.1");
        }
        return loaded;
    }

    static NativeVerbs link(String name) {
        if (!Platform.isLinux() || !Platform.is64Bit() || ByteOrder.nativeOrder() != ByteOrder.LITTLE_ENDIAN) {
            throw new TransferException(
                    Kind.UNAVAILABLE, "RDMA needs 64-bit little-endian Linux", "Use another transport here.");
        }
        try {
            NativeLibrary library = NativeLibrary.getInstance(name);
            Ibverbs.link(library);
            return new NativeVerbs(library);
        } catch (LinkageError e) {
            throw new TransferException(
                    Kind.UNAVAILABLE,
                    name + " is missing or too old",
                    "Install rdma-core 32 or later (on Debian and Ubuntu: libibverbs1 and ibverbs-providers).",
                    e);
        }
    }

    @Override
    public List<Device> devices() {
        return withDevices(devices -> devices.stream()
                .map(device -> new Device(
                        Ibverbs.ibv_get_device_name(device),
                        Struct.read(device, Field.DEVICE_TRANSPORT_TYPE) == Abi.IBV_TRANSPORT_IB))
                .toList());
    }

    @Override
    public long openDevice(String name) {
        return withDevices(devices -> devices.stream()
                .filter(device -> Ibverbs.ibv_get_device_name(device).equals(name))
                .findFirst()
                .map(device -> created("ibv_open_device", Ibverbs.ibv_open_device(device)))
                .orElseThrow(() -> new VerbsException(name + " has gone")));
    }

    @Override
    public void closeDevice(long context) {
        freed("ibv_close_device", Ibverbs.ibv_close_device(context));
    }

    @Override
    public Limits queryDevice(long context) {
        return Queries.limits(context);
    }

    @Override
    public Port queryPort(long context, int port) {
        return Queries.port(context, port);
    }

    @Override
    public List<Gid> queryGids(long context, int port) {
        return Queries.gids(context, port);
    }

    @Override
    public long allocateDomain(long context) {
        return created("ibv_alloc_pd", Ibverbs.ibv_alloc_pd(context));
    }

    @Override
    public void freeDomain(long domain) {
        freed("ibv_dealloc_pd", Ibverbs.ibv_dealloc_pd(domain));
    }

    @Override
    public Region register(long domain, long address, long length) {
        return region(created("ibv_reg_mr", Ibverbs.ibv_reg_mr(domain, address, length, ACCESS)));
    }

    @Override
    public Region registerDmaBuf(long domain, int descriptor, long offset, long address, long length) {
        String call = "ibv_reg_dmabuf_mr";
        try {
            // Looked up late, since libraries that serve host memory well lack it.
            Object[] arguments = {domain, offset, length, address, descriptor, ACCESS};
            return region(created(call, library.getFunction(call).invokeLong(arguments)));
        } catch (UnsatisfiedLinkError e) {
            throw new VerbsException(call + " needs rdma-core 34 or later");
        }
    }

    @Override
    public void deregister(long region) {
        freed("ibv_dereg_mr", Ibverbs.ibv_dereg_mr(region));
    }

    @Override
    public long createChannel(long context) {
        return created("ibv_create_comp_channel", Ibverbs.ibv_create_comp_channel(context));
    }

    @Override
    public void destroyChannel(long channel) {
        freed("ibv_destroy_comp_channel", Ibverbs.ibv_destroy_comp_channel(channel));
    }

    @Override
    public List<Integer> eventDescriptors(long context, long channel) {
        List<Integer> descriptors = List.of(
                (int) Struct.read(channel, Field.CHANNEL_FD), (int) Struct.read(context, Field.CONTEXT_ASYNC_FD));
        for (int descriptor : descriptors) {
            check("fcntl", Posix.fcntl(descriptor, Posix.F_SETFL, Posix.O_NONBLOCK));
        }
        return descriptors;
    }

    @Override
    public long nextCompletionEvent(long channel) {
        try (var out = new Struct(2 * Long.BYTES)) {
            if (Ibverbs.ibv_get_cq_event(channel, out.address(), out.address() + Long.BYTES) != 0) {
                return 0;
            }
            long queue = out.bytes().getLong(0);
            // At once, because destroying a queue waits until its events are acknowledged.
            Ibverbs.ibv_ack_cq_events(queue, 1);
            return queue;
        }
    }

    @Override
    public List<String> takeDeviceEvents(long context) {
        return Queries.events(context);
    }

    @Override
    public long createCompletionQueue(long context, int entries, long channel) {
        return created("ibv_create_cq", Ibverbs.ibv_create_cq(context, entries, 0, channel, 0));
    }

    @Override
    public void destroyCompletionQueue(long queue) {
        freed("ibv_destroy_cq", Ibverbs.ibv_destroy_cq(queue));
    }

    @Override
    public void arm(long queue) {
        DataPath.arm(queue);
    }

    @Override
    public Optional<Completion> drain(long queue) {
        return DataPath.drain(queue);
    }

    @Override
    public long createQueuePair(long domain, long completionQueue, int sendDepth) {
        return QueuePairStates.create(domain, completionQueue, sendDepth);
    }

    @Override
    public int queuePairNumber(long pair) {
        return (int) Struct.read(pair, Field.QP_NUM);
    }

    @Override
    public void toInit(long pair, int port, boolean target) {
        QueuePairStates.toInit(pair, port, target ? ACCESS : 0);
    }

    @Override
    public void toReadyToReceive(long pair, Path path, int responderDepth) {
        QueuePairStates.toReadyToReceive(pair, path, responderDepth);
    }

    @Override
    public void toReadyToSend(long pair, int sequence, int ackTimeout, int retries, int initiatorDepth) {
        QueuePairStates.toReadyToSend(pair, sequence, ackTimeout, retries, initiatorDepth);
    }

    @Override
    public void destroyQueuePair(long pair) {
        freed("ibv_destroy_qp", Ibverbs.ibv_destroy_qp(pair));
    }

    @Override
    public void post(long pair, List<WorkRequest> chain) {
        DataPath.post(pair, chain);
    }

    static long created(String call, long handle) {
        if (handle == 0) {
            throw new VerbsException(call, Native.getLastError());
        }
        return handle;
    }

    /** Most verbs return an errno value; some providers return -1 and set errno, or return its negative. */
    static void check(String call, int result) {
        if (result != 0) {
            throw new VerbsException(call, result == -1 ? Native.getLastError() : Math.abs(result));
        }
    }

    private static void freed(String call, int result) {
        try {
            check(call, result);
        } catch (VerbsException e) {
            LOG.warn("An RDMA resource was not released: {}", e.getMessage());
        }
    }

    private static Region region(long handle) {
        return new Region(handle, (int) Struct.read(handle, Field.MR_LKEY), (int) Struct.read(handle, Field.MR_RKEY));
    }

    private static <T> T withDevices(Function<List<Long>, T> use) {
        long list = created("ibv_get_device_list", Ibverbs.ibv_get_device_list(0));
        try {
            var devices = new ArrayList<Long>();
            for (long at = list, device; (device = new Pointer(at).getLong(0)) != 0; at += Long.BYTES) {
                devices.add(device);
            }
            return use.apply(devices);
        } finally {
            Ibverbs.ibv_free_device_list(list);
        }
    }
}
