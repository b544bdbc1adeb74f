package dev.baton.transfer.rdma.binding;

import java.util.List;
import java.util.Optional;

/**
 * The part of libibverbs that the backend uses, with native objects as opaque handles. A call that fails throws
 * {@link VerbsException}, except one that frees something. A handle must not be used once it has been freed.
 */
public interface Verbs {
    /** iWARP and EFA have no reliable connections that are made by queue pair number. */
    record Device(String name, boolean reliableConnections) {}

    /** From {@code ibv_device_attr}. */
    record Limits(
            int ports,
            long maxMrSize,
            int maxMr,
            int maxQp,
            int maxQpWr,
            int maxCqe,
            int maxResRdAtom,
            int maxQpRdAtom,
            int maxQpInitRdAtom) {}

    /**
     * From {@code ibv_port_attr}.
     *
     * @param mtu in bytes
     * @param needsGlobalRoute whether even packets within the subnet must carry GIDs, as on Ethernet
     */
    record Port(int number, boolean active, int mtu, long maxMessage, int lid, boolean needsGlobalRoute) {}

    record Region(long handle, int localKey, int remoteKey) {}

    /** What a queue pair's packets are marked with, for the switches to queue them by. */
    record Priority(int trafficClass, int serviceLevel) {}

    /** The way from a local port to the queue pair at the other end. */
    record Path(
            int port,
            int gidIndex,
            boolean global,
            Gid gid,
            int lid,
            int mtu,
            int queuePair,
            int sequence,
            Priority priority) {}

    /** One READ or WRITE with a single buffer, which every device's {@code max_sge} allows. */
    record WorkRequest(
            long id,
            boolean read,
            boolean signalled,
            long localAddress,
            int localKey,
            long remoteAddress,
            int remoteKey,
            int length) {}

    /** Its error is empty on success. */
    record Completion(long id, String error) {}

    List<Device> devices();

    long openDevice(String name);

    void closeDevice(long context);

    Limits queryDevice(long context);

    Port queryPort(long context, int port);

    List<Gid> queryGids(long context, int port);

    long allocateDomain(long context);

    void freeDomain(long domain);

    /** Pins memory for local and remote reads and writes. */
    Region register(long domain, long address, long length);

    /** Like {@link #register}, for memory at {@code offset} in a dma-buf that work requests name by {@code address}. */
    Region registerDmaBuf(long domain, int descriptor, long offset, long address, long length);

    void deregister(long region);

    long createChannel(long context);

    void destroyChannel(long channel);

    /** Makes the two calls below non-blocking, and gives the descriptors that turn readable when they have news. */
    List<Integer> eventDescriptors(long context, long channel);

    /** The next armed completion queue that has something, or 0. */
    long nextCompletionEvent(long channel);

    /** Takes every pending event of the device, and describes those that concern a port or the whole device. */
    List<String> takeDeviceEvents(long context);

    /** The channel is 0 for a queue that nobody waits on. */
    long createCompletionQueue(long context, int entries, long channel);

    void destroyCompletionQueue(long queue);

    /** Asks for one event at the next completion. */
    void arm(long queue);

    /** Empties the queue, up to its first error, and gives the last completion taken: it stands for all before it. */
    Optional<Completion> drain(long queue);

    /** A reliable-connected queue pair in the RESET state. */
    long createQueuePair(long domain, long completionQueue, int sendDepth);

    int queuePairNumber(long pair);

    /** Only a target lets the other end read and write. */
    void toInit(long pair, int port, boolean target);

    void toReadyToReceive(long pair, Path path, int responderDepth);

    /** The wait for an acknowledgement is 4.096 microseconds times two to the power of {@code ackTimeout}. */
    void toReadyToSend(long pair, int sequence, int ackTimeout, int retries, int initiatorDepth);

    /** Once this returns, the device does nothing more for the pair. */
    void destroyQueuePair(long pair);

    /** Posts a chain with one doorbell. If this throws, the start of the chain may still have been posted. */
    void post(long pair, List<WorkRequest> chain);
}
