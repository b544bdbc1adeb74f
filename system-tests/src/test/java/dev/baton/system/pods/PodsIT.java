package dev.baton.system.pods;

import static dev.baton.system.stack.Requests.COMPLETIONS;
import static dev.baton.system.stack.Requests.greedy;
import static dev.baton.system.stack.Requests.streamed;
import static dev.baton.system.stack.Requests.tokens;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.baton.system.deploy.Command;
import dev.baton.system.stack.Client;
import dev.baton.system.stack.Lines;
import dev.baton.system.stack.Service;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

/** The commands of docs/kubernetes.md on real pods. A deployment is slow to start, so one goes through all, in order. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class PodsIT {
    private static final String APPLY = "kubectl apply -f kubernetes/laptop/deployment.yaml";
    private static final String SMOKE_TEST = "scripts/test-inference.sh baton-tcp";

    /** Three failed probes, 3 s apart, would take a pod out of its Service. */
    private static final Duration LONGER_THAN_PROBES_TAKE = Duration.ofSeconds(14);

    private static final Client SERVICE = new Client("http://baton-tcp.default.svc.cluster.local:8000");

    private static Node node;
    private static String quickStart;

    @BeforeAll
    static void followTheQuickStart(@TempDir Path folder) {
        node = new Node(folder);
        node.run("scripts/setup-kubernetes.sh --tag " + Node.TAG + " --model synthetic:135m")
                .succeeds();
        node.run("kubectl apply -f kubernetes/common/configmap.yaml").succeeds();
        node.run(APPLY).succeeds();
        try {
            quickStart = node.run(SMOKE_TEST).succeeds();
        } finally {
            node.describe();
        }
    }

    @AfterEach
    void describe() {
        node.describe();
    }

    @AfterAll
    static void stop() {
        if (node != null) {
            node.close();
        }
    }

    @Test
    @Order(1)
    void theQuickStartMovesKvBetweenPodsThatSpeakTls() {
        assertThat(quickStart).containsPattern("KV moved from baton-prefill-tcp-\\S+ to baton-decode-tcp-");

        String worker = "://baton-decode-tcp.default.svc.cluster.local:8200/actuator/prometheus";
        assertThat(node.run("curl -fsS --insecure https" + worker).succeeds()).contains("baton_kv_tokens_in_use");
    }

    @Test
    @Order(2)
    void theSmokeTestExpectsTheDeploymentsOwnTransport() {
        String label = "kubectl label --overwrite deployment baton-tcp baton/transport=";
        node.run(label + "rdma").succeeds();
        try {
            assertThat(node.run(SMOKE_TEST).fails()).contains("KV moved over tcp, not rdma");
        } finally {
            node.run(label + "tcp").succeeds();
        }
    }

    @Test
    @Order(3)
    void aStreamOutlivesTheOnlyDecodePod() {
        Node.Pod decode = node.pod("decode");
        // Sampled, because a greedy answer repeats itself, and speculation could then finish it within the drain.
        try (Lines stream = SERVICE.stream(COMPLETIONS, streamed(greedy(tokens(0, 40), 8000, "temperature", 1)))) {
            assertGoesOn(stream);
            Command deletion = node.run("kubectl delete pod " + decode.name());
            while (deletion.handle().isAlive()) {
                assertGoesOn(stream);
            }
            deletion.succeeds();
            for (int i = 0; i < 50; i++) {
                assertGoesOn(stream);
            }
        }

        assertThat(decode.wholeLog()).contains("Draining 1 requests").doesNotContain("WARN");
        assertThat(decode.awaitExit()).isZero();
    }

    @Test
    @Order(4)
    void anUpgradeUnderLoadFailsNoRequestAndTheOldPodsEndCleanly() throws InterruptedException {
        List<Node.Pod> old =
                Stream.of("frontend", "prefill", "decode").map(node::pod).toList();
        node.run("scripts/setup-kubernetes.sh --tag " + Node.NEXT_TAG).succeeds();
        var load = new Load(SERVICE);
        String smokeTest;
        try (load) {
            await().atMost(Service.PATIENCE).until(() -> !load.decodeWorkers().isEmpty());
            node.run(APPLY).succeeds();
            smokeTest = node.run(SMOKE_TEST).succeeds();
        }
        System.out.println(load.sent() + " requests were sent during the upgrade");

        String newDecode = node.names("decode").get(0);
        assertThat(load.failures()).isEmpty();
        assertThat(load.decodeWorkers()).containsExactlyInAnyOrder(old.get(2).name(), newDecode);
        assertThat(smokeTest).contains("from " + node.names("prefill").get(0) + " to " + newDecode);
        assertThat(old).allSatisfy(pod -> assertThat(pod.awaitExit()).isZero());
        assertThat(old.subList(1, 3))
                .allSatisfy(worker -> assertThat(worker.wholeLog()).doesNotContain("WARN"));
    }

    @Test
    @Order(5)
    void aBrokenUpgradeFailsTheSmokeTestWhileTheOldPodsServe() {
        node.run("scripts/setup-kubernetes.sh --model /models/missing.gguf").succeeds();
        node.run("kubectl apply -f kubernetes/common/configmap.yaml").succeeds();
        assertThat(node.run(SMOKE_TEST).fails()).contains("older than the settings in baton-settings");

        node.run("kubectl rollout restart deployment baton-decode-tcp").succeeds();

        assertThat(node.run(SMOKE_TEST).fails()).contains("cannot start", "missing.gguf");
        SERVICE.post(COMPLETIONS, greedy(tokens(-1, 40), 4)).ok();
    }

    @Test
    @Order(6)
    void withNoDecodePodClientsGet503AndNotARefusedConnection() {
        node.run("kubectl scale deployment baton-decode-tcp --replicas 0").succeeds();
        await().atMost(Service.PATIENCE).until(() -> SERVICE.answers("/health", 503));

        // A connection of its own each time, since one that is open would outlast the pod's place in the Service.
        String request = "curl -sS -i --json '{\"prompt\": \"Hello\"}' baton-tcp.default.svc.cluster.local:8000";
        await().during(LONGER_THAN_PROBES_TAKE)
                .pollInterval(Duration.ofSeconds(1))
                .atMost(LONGER_THAN_PROBES_TAKE.multipliedBy(4))
                .untilAsserted(() -> assertThat(node.run(request + COMPLETIONS).succeeds())
                        .contains("HTTP/1.1 503", "no ready worker"));
    }

    private static void assertGoesOn(Lines stream) {
        JsonNode chunk = stream.next();
        assertThat(chunk).as("the next chunk").isNotNull();
        assertThat(chunk.at("/choices/0/text").isString()).as(chunk::toString).isTrue();
    }
}
