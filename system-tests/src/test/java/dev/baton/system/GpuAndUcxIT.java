package dev.baton.system;

import static dev.baton.system.stack.Requests.COMPLETIONS;
import static dev.baton.system.stack.Requests.greedy;
import static dev.baton.system.stack.Requests.tokens;
import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.system.stack.OneContext;
import dev.baton.system.stack.Service;
import dev.baton.system.stack.Stack;
import dev.baton.testing.Fetched;
import dev.baton.testing.GpuStandIn;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** The whole stack over the transports that need a vendor's library. */
class GpuAndUcxIT {
    private static final int PROMPT = 1000;
    private static final int OUTPUT = 24;

    @Test
    void ucxCarriesTheBlocksAndTheLogSaysWhatItChose() {
        try (Stack stack = Stack.builder()
                .environment("LD_LIBRARY_PATH", Fetched.path("ucx/lib").toString())
                .environment("UCX_NET_DEVICES", "lo")
                .everyWorker("--baton.transfer.transport=ucx")
                .start()) {
            assertAnswersOver("ucx", stack);
            assertThat(stack.workers("prefill").get(0).log()).containsPattern("UCX reaches .* over (sysv|posix)/");
        }
    }

    @Test
    void rdmaWithoutANicAnswersOverXgmiAfterOneWarningWhenOptedIn() {
        Stack.Builder builder = Stack.builder()
                .environment("MORI_RDMA_DEVICES", "none")
                .environment("MORI_DISABLE_AUTO_XGMI", "0")
                .everyWorker("--baton.transfer.transport=rdma");
        GpuStandIn.HIP.environment().forEach(builder::environment);

        try (Stack stack = builder.start()) {
            assertAnswersOver("xgmi", stack);
            for (Service worker : stack.workers()) {
                assertThat(worker.log().lines().filter(GpuAndUcxIT::isWarning))
                        .singleElement()
                        .asString()
                        .contains("fall back to XGMI");
            }
        }
    }

    @Test
    void xgmiWithoutAGpuStopsAWorkerWithTheReason() {
        try (Service worker = Stack.builder()
                .environment("HIP_VISIBLE_DEVICES", "-1")
                .startWorker("decode", "--baton.transfer.transport=xgmi")) {
            assertThat(worker.awaitExit()).isEqualTo(1);
            assertThat(worker.log())
                    .contains("no usable GPU was found", "Action:")
                    .doesNotContain("\tat ");
        }
    }

    /** A worker also warns when its llama.cpp is a slow build, which depends on the machine. */
    private static boolean isWarning(String line) {
        return line.contains(" WARN ") && !line.contains("llama.cpp");
    }

    private static void assertAnswersOver(String transport, Stack stack) {
        int[] prompt = tokens(1, PROMPT);
        JsonNode reply = stack.client()
                .post(COMPLETIONS, greedy(prompt, OUTPUT, "logprobs", 1))
                .ok();

        try (var reference = new OneContext("synthetic:tiny")) {
            reference.answer(prompt, OUTPUT).assertIs(reply);
        }
        assertThat(reply.at("/baton/transport").asString()).isEqualTo(transport);
        assertThat(reply.at("/baton/transferred_tokens").asInt()).isEqualTo(PROMPT - 1);
    }
}
