package dev.baton.transfer.ucx.binding;

import com.sun.jna.Callback;
import com.sun.jna.Native;
import com.sun.jna.NativeLibrary;

/** From {@code ucp/api/ucp.h}. Pointers pass as longs. A status is a packed enum, so one signed byte. */
final class Ucp {
    interface MessageCallback extends Callback {
        byte invoke(long argument, long header, long headerLength, long data, long length, long parameters);
    }

    interface ErrorCallback extends Callback {
        void invoke(long argument, long endpoint, byte status);
    }

    private Ucp() {}

    static void bindTo(NativeLibrary library) {
        Native.register(Ucp.class, library);
    }

    static native void ucp_get_version(int[] major, int[] minor, int[] release);

    static native String ucs_status_string(byte status);

    static native byte ucp_config_read(long prefix, long file, long[] config);

    static native byte ucp_config_modify(long config, String name, String value);

    static native void ucp_config_release(long config);

    static native byte ucp_init_version(int major, int minor, long parameters, long config, long[] context);

    static native void ucp_context_print_info(long context, long stream);

    static native void ucp_cleanup(long context);

    static native byte ucp_worker_create(long context, long parameters, long[] worker);

    static native byte ucp_worker_get_address(long worker, long[] address, long[] length);

    static native void ucp_worker_release_address(long worker, long address);

    static native byte ucp_worker_get_efd(long worker, int[] descriptor);

    static native byte ucp_worker_set_am_recv_handler(long worker, long parameters);

    static native int ucp_worker_progress(long worker);

    static native byte ucp_worker_arm(long worker);

    static native byte ucp_worker_signal(long worker);

    static native void ucp_worker_destroy(long worker);

    static native byte ucp_ep_create(long worker, long parameters, long[] endpoint);

    static native void ucp_ep_print_info(long endpoint, long stream);

    static native long ucp_ep_close_nbx(long endpoint, long parameters);

    static native long ucp_am_send_nbx(
            long endpoint, int id, long header, long headerLength, long data, long length, long parameters);

    static native long ucp_am_recv_data_nbx(long worker, long descriptor, long buffer, long length, long parameters);

    static native byte ucp_request_check_status(long request);

    static native void ucp_request_free(long request);
}
