package dev.baton.system;

import static dev.baton.system.stack.Requests.COMPLETIONS;
import static dev.baton.system.stack.Requests.greedy;
import static dev.baton.system.stack.Requests.streamed;
import static dev.baton.system.stack.Requests.tokens;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.baton.protocol.BlockHash;
import dev.baton.protocol.Fingerprint;
import dev.baton.protocol.TokenChain;
import dev.baton.protocol.WorkerApi;
import dev.baton.protocol.WorkerStatus;
import dev.baton.system.stack.Client;
import dev.baton.system.stack.Lines;
import dev.baton.system.stack.OneContext;
import dev.baton.system.stack.Service;
import dev.baton.system.stack.Stack;
import dev.baton.system.stack.Wiretap;
import dev.baton.testing.Certificates;
import dev.baton.worker.binding.MallocMemory;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.security.cert.Certificate;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

/** Two clusters, one encrypted. Everything between each one's services passes through its wiretap. */
@Timeout(400)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class EncryptionIT {
    private static final String TEXT = "The launch code is swordfish";
    private static final int LENGTH = 400;
    private static final int OUTPUT = 8;

    private static final List<AutoCloseable> running = new ArrayList<>();
    private static Path certificates;
    private static OneContext reference;
    private static Fingerprint fingerprint;
    private static Tapped plain;
    private static Tapped encrypted;
    /** A second encrypted decode worker, which cannot be reached until a test relays it. */
    private static Service spare;

    enum Secret {
        PROMPT_TEXT,
        PROMPT_TOKENS,
        CLUSTER_TOKEN,
        KV,
        BLOCK_HASH
    }

    private record Tapped(Wiretap tap, Service frontend, Service prefill, Service decode) {
        Client client() {
            return new Client(frontend.url());
        }

        JsonNode ask(int[] prompt, String where) {
            return client().post(
                            COMPLETIONS,
                            greedy(prompt, OUTPUT, "logprobs", 1, "baton", Map.of("remote_prefill", where)))
                    .ok();
        }

        JsonNode status(Service worker) {
            return client().get("/v1/cluster")
                    .ok()
                    .path("workers")
                    .valueStream()
                    .filter(status -> status.path("url").asString().endsWith(":" + worker.port()))
                    .findFirst()
                    .orElseThrow();
        }
    }

    @BeforeAll
    static void start(@TempDir Path folder) {
        certificates = Certificates.make(folder.resolve("tls"));
        String tls = "--baton.tls.directory=" + certificates;
        String quickReload = "--spring.ssl.bundle.watch.file.quiet-period=500ms";
        spare = worker("decode", tls);
        Service plainPrefill = worker("prefill");
        // Each frontend is also told of a worker of the other cluster, past the wiretap.
        encrypted = cluster(
                worker("prefill", tls, quickReload),
                worker("decode", tls),
                List.of(Wiretap.url(spare), plainPrefill.url()),
                tls);
        plain = cluster(plainPrefill, worker("decode"), List.of(encrypted.prefill.url()));
        reference = keep(new OneContext("synthetic:tiny"));
        plain.frontend.awaitHealthy();
        encrypted.frontend.awaitHealthy();
        var worker = new Client(plain.decode.url(), "Authorization", "Bearer " + Stack.TOKEN);
        fingerprint = Client.JSON
                .treeToValue(worker.get(WorkerApi.STATUS).ok(), WorkerStatus.class)
                .fingerprint();
    }

    @AfterAll
    static void stop() throws Exception {
        for (AutoCloseable each : running) {
            each.close();
        }
    }

    private static <T extends AutoCloseable> T keep(T started) {
        running.add(started);
        return started;
    }

    private static Service worker(String role, String... arguments) {
        return keep(Stack.builder()
                .everyWorker("--baton.transfer.transport=tcp", "--baton.worker.advertised-address=" + Wiretap.ADDRESS)
                .startWorker(role, arguments));
    }

    private static Tapped cluster(Service prefill, Service decode, List<String> moreUrls, String... arguments) {
        Wiretap tap = keep(new Wiretap());
        tap.relay(prefill);
        tap.relay(decode);
        var all = new ArrayList<>(List.of(arguments));
        all.add("--baton.discovery.urls="
                + String.join(",", Wiretap.url(prefill), Wiretap.url(decode), String.join(",", moreUrls)));
        all.add("--baton.discovery.min-workers=2");
        Service frontend = keep(new Service("frontend", Map.of("BATON_CLUSTER_TOKEN", Stack.TOKEN), all));
        return new Tapped(tap, frontend, prefill, decode);
    }

    @Test
    @Order(1)
    void aCaptureHoldsEverySecretWithoutEncryptionAndNoneWithIt() {
        int[] prompt = tokens(1, LENGTH);
        for (Tapped cluster : List.of(plain, encrypted)) {
            cluster.client()
                    .post(COMPLETIONS, Map.of("prompt", TEXT, "max_tokens", 1))
                    .ok();
            JsonNode reply = cluster.ask(prompt, "always");

            reference.answer(prompt, OUTPUT).assertIs(reply);
            assertThat(reply.at("/baton/transferred_tokens").asInt()).isEqualTo(LENGTH - 1);
            assertThat(cluster.tap.capture().length())
                    .isGreaterThan(reply.at("/baton/transferred_bytes").asInt());
        }

        assertThat(exposed(plain, prompt)).containsExactlyInAnyOrder(Secret.values());
        assertThat(exposed(encrypted, prompt)).isEmpty();
    }

    @Test
    @Order(2)
    void aBlockThatIsChangedOnItsWayIsRejectedAndTheAnswerIsStillRight() {
        int[] prompt = tokens(2, LENGTH);
        encrypted.tap.changeByteAfter(reference.context().exportBytes(64) / 2);

        reference.answer(prompt, OUTPUT).assertIs(encrypted.ask(prompt, "always"));

        assertThat(probe(encrypted.decode).metric("baton_blocks_rejected_total", "damaged"))
                .isEqualTo(1);
    }

    @Test
    @Order(3)
    void whereOnlyOneSideHasTlsTheFrontendSaysWhich() {
        assertRefused(plain, encrypted.prefill, "it takes only TLS");
        assertRefused(encrypted, plain.prefill, "it does not use TLS");
        assertThat(plain.prefill.log()).doesNotContain("Decoding failed");
    }

    private static void assertRefused(Tapped cluster, Service worker, String reason) {
        await().atMost(Service.PATIENCE).untilAsserted(() -> {
            assertThat(cluster.status(worker).path("reason").asString()).startsWith(reason);
            assertThat(cluster.frontend.log()).contains(reason);
        });
    }

    @Test
    @Order(4)
    void aWorkerPresentsARenewedCertificateWithoutARestart() throws IOException {
        Certificate before = presentedBy(encrypted.prefill);

        Certificates.make(certificates, "--renew");

        await().atMost(Service.PATIENCE)
                .until(() -> !presentedBy(encrypted.prefill).equals(before));
        int[] prompt = tokens(3, LENGTH);
        reference.answer(prompt, OUTPUT).assertIs(encrypted.ask(prompt, "always"));
    }

    @Test
    @Order(5)
    void aMovedStreamAndAFetchFromAPeersCacheAreSealedToo() {
        int[] cached = tokens(4, 4000);
        JsonNode uncached = encrypted.ask(cached, "always");
        int[] moving = tokens(5, LENGTH);
        Map<String, Object> endless = streamed(greedy(moving, 7700));
        await().atMost(Service.PATIENCE).until(() -> probe(spare).answers("/health", 200));

        try (Lines stream = encrypted.client().stream(COMPLETIONS, endless)) {
            stream.next();
            encrypted.tap.relay(spare);
            await().atMost(Service.PATIENCE)
                    .until(() ->
                            encrypted.status(spare).path("state").asString().equals("ready"));
            encrypted.decode.terminate();
            encrypted.decode.awaitExit();
            assertThat(encrypted.client().metric("baton_moves_total", "moved")).isEqualTo(1);
        }
        JsonNode fetched = encrypted.ask(cached, "never");

        assertThat(fetched.at("/baton/cached_tokens/peer").asInt()).isGreaterThan(cached.length - 100);
        assertThat(fetched.at("/choices/0/text")).isEqualTo(uncached.at("/choices/0/text"));
        assertThat(exposed(encrypted, moving)).isEmpty();
        assertThat(exposed(encrypted, cached)).isEmpty();
    }

    /** As a probe or Prometheus calls it: with no certificate and no token. */
    private static Client probe(Service worker) {
        return Client.overTls(worker.port(), certificates.resolve("ca.crt"));
    }

    /** By a new client, which has no session to resume. */
    private static Certificate presentedBy(Service worker) throws IOException {
        return probe(worker).serverCertificate();
    }

    private static Set<Secret> exposed(Tapped cluster, int[] prompt) {
        String capture = cluster.tap.capture();
        BlockHash hash = new TokenChain(fingerprint, null, prompt).hashUpTo(64);
        Map<Secret, List<String>> traces = Map.of(
                Secret.PROMPT_TEXT,
                List.of(TEXT),
                Secret.PROMPT_TOKENS,
                List.of(IntStream.of(prompt).limit(8).mapToObj(String::valueOf).collect(joining(","))),
                Secret.CLUSTER_TOKEN,
                List.of(Stack.TOKEN),
                Secret.KV,
                samplesOfKv(prompt),
                Secret.BLOCK_HASH,
                List.of(text(ByteBuffer.allocate(Long.BYTES).putLong(0, hash.high()))));
        Set<Secret> found = EnumSet.noneOf(Secret.class);
        traces.forEach((secret, samples) -> {
            if (samples.stream().anyMatch(capture::contains)) {
                found.add(secret);
            }
        });
        return found;
    }

    /** From all over the first block, past the start, where llama.cpp lists the positions. */
    private static List<String> samplesOfKv(int[] prompt) {
        reference.prefill(IntStream.of(prompt).limit(LENGTH).toArray());
        var memory = new MallocMemory();
        long room = reference.context().exportBytes(64);
        long address = memory.allocate(room);
        try {
            long size = reference.context().exportBlock(0, 0, 64, address, room);
            return IntStream.range(1, 8)
                    .mapToObj(eighth -> text(memory.view(address + eighth * size / 8, 32)))
                    .toList();
        } finally {
            memory.free(address);
        }
    }

    private static String text(ByteBuffer bytes) {
        return ISO_8859_1.decode(bytes).toString();
    }
}
