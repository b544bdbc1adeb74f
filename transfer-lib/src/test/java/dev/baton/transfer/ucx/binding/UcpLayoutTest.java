package dev.baton.transfer.ucx.binding;

import static dev.baton.transfer.ucx.binding.UcpLayout.*;
import static java.util.Map.entry;

import dev.baton.testing.CCompiler;
import dev.baton.testing.Fetched;
import dev.baton.testing.Suite;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class UcpLayoutTest {
    private static final String HEADER = "ucp/api/ucp.h";

    @Test
    void matchesTheSystemsHeaders() throws Exception {
        Suite.require(Files.exists(Path.of("/usr/include", HEADER)), "libucx-dev is not installed");
        CCompiler.assertConstants(HEADER, expected());
    }

    @Test
    void matchesTheHeadersOfACurrentRelease() throws Exception {
        CCompiler.assertConstants(HEADER, expected(), "-I" + Fetched.path("ucx/include"));
    }

    @Test
    void pollsForTheEventThatLibcCallsReadable() throws Exception {
        CCompiler.assertConstants(
                "poll.h", Map.of("POLLIN", POLL_READABLE, "offsetof(struct pollfd, events)", Integer.BYTES));
    }

    private static Map<String, Number> expected() {
        var expected = new HashMap<String, Number>(Map.<String, Number>ofEntries(
                entry("sizeof(ucs_status_t)", Byte.BYTES),
                entry("UCS_OK", OK),
                entry("UCS_INPROGRESS", IN_PROGRESS),
                entry("UCS_ERR_BUSY", BUSY),
                entry("UCS_ERR_LAST", LAST_ERROR),
                entry("UCP_PARAM_FIELD_FEATURES", CONTEXT_MASK),
                entry("offsetof(ucp_params_t, features)", CONTEXT_FEATURES),
                entry("UCP_FEATURE_AM | UCP_FEATURE_WAKEUP", MESSAGES_AND_WAKEUP),
                entry("UCP_WORKER_PARAM_FIELD_THREAD_MODE | UCP_WORKER_PARAM_FIELD_FLAGS", WORKER_MASK),
                entry("offsetof(ucp_worker_params_t, thread_mode)", WORKER_THREAD_MODE),
                entry("offsetof(ucp_worker_params_t, flags)", WORKER_FLAGS),
                entry("UCS_THREAD_MODE_SERIALIZED", SERIALIZED),
                entry("UCP_WORKER_FLAG_IGNORE_REQUEST_LEAK", IGNORE_REQUEST_LEAK),
                entry(
                        "UCP_EP_PARAM_FIELD_REMOTE_ADDRESS | UCP_EP_PARAM_FIELD_ERR_HANDLING_MODE | UCP_EP_PARAM_FIELD_ERR_HANDLER",
                        ENDPOINT_MASK),
                entry("offsetof(ucp_ep_params_t, address)", ENDPOINT_ADDRESS),
                entry("offsetof(ucp_ep_params_t, err_mode)", ENDPOINT_ERROR_MODE),
                entry("offsetof(ucp_ep_params_t, err_handler.cb)", ENDPOINT_ERROR_CALLBACK),
                entry("UCP_ERR_HANDLING_MODE_PEER", REPORT_PEER_FAILURE),
                entry(
                        "UCP_AM_HANDLER_PARAM_FIELD_ID | UCP_AM_HANDLER_PARAM_FIELD_FLAGS | UCP_AM_HANDLER_PARAM_FIELD_CB",
                        HANDLER_MASK),
                entry("offsetof(ucp_am_handler_param_t, id)", HANDLER_ID),
                entry("offsetof(ucp_am_handler_param_t, flags)", HANDLER_FLAGS),
                entry("offsetof(ucp_am_handler_param_t, cb)", HANDLER_CALLBACK),
                entry("UCP_AM_FLAG_WHOLE_MSG", WHOLE_MESSAGES),
                entry("offsetof(ucp_am_recv_param_t, recv_attr)", RECEIVED_ATTRIBUTES),
                entry("UCP_AM_RECV_ATTR_FLAG_RNDV", RECEIVED_BY_RENDEZVOUS),
                entry("UCP_OP_ATTR_FIELD_FLAGS", REQUEST_HAS_FLAGS),
                entry("UCP_OP_ATTR_FIELD_MEMORY_TYPE", REQUEST_HAS_MEMORY_TYPE),
                entry("offsetof(ucp_request_param_t, flags)", REQUEST_FLAGS),
                entry("offsetof(ucp_request_param_t, memory_type)", REQUEST_MEMORY_TYPE),
                entry("UCS_MEMORY_TYPE_HOST", HOST_MEMORY),
                entry("UCP_AM_SEND_FLAG_RNDV", SEND_BY_RENDEZVOUS),
                entry("UCP_EP_CLOSE_FLAG_FORCE", FORCE_CLOSE)));
        for (String struct : List.of("params", "worker_params", "ep_params", "am_handler_param", "request_param")) {
            expected.put("sizeof(ucp_" + struct + "_t) <= " + STRUCT_BYTES, 1);
        }
        return expected;
    }
}
