package dev.baton.transfer.rdma.binding;

import com.sun.jna.Native;
import com.sun.jna.NativeLibrary;

/** What libibverbs exports. Pointers pass as longs, so that a call allocates nothing. */
final class Ibverbs {
    private Ibverbs() {}

    static void link(NativeLibrary library) {
        Native.register(Ibverbs.class, library);
    }

    static native long ibv_get_device_list(long count);

    static native void ibv_free_device_list(long list);

    static native String ibv_get_device_name(long device);

    static native long ibv_open_device(long device);

    static native int ibv_close_device(long context);

    static native int ibv_query_device(long context, long attributes);

    static native int ibv_query_port(long context, byte port, long attributes);

    static native long _ibv_query_gid_table(long context, long entries, long capacity, int flags, long entrySize);

    static native int ibv_get_async_event(long context, long event);

    static native void ibv_ack_async_event(long event);

    static native long ibv_alloc_pd(long context);

    static native int ibv_dealloc_pd(long domain);

    static native long ibv_reg_mr(long domain, long address, long length, int access);

    static native int ibv_dereg_mr(long region);

    static native long ibv_create_comp_channel(long context);

    static native int ibv_destroy_comp_channel(long channel);

    static native long ibv_create_cq(long context, int entries, long userContext, long channel, int vector);

    static native int ibv_destroy_cq(long queue);

    static native int ibv_get_cq_event(long channel, long queueOut, long userContextOut);

    static native void ibv_ack_cq_events(long queue, int count);

    static native long ibv_create_qp(long domain, long attributes);

    static native int ibv_modify_qp(long pair, long attributes, int mask);

    static native int ibv_destroy_qp(long pair);

    static native String ibv_wc_status_str(int status);
}
