package dev.baton.frontend.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;
import static org.awaitility.Awaitility.await;

import dev.baton.frontend.StubWorker;
import dev.baton.protocol.Fingerprint;
import dev.baton.protocol.WorkerApi;
import dev.baton.protocol.WorkerStatus;
import java.net.InetAddress;
import java.net.URI;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;

class ClusterTest {
    private final List<StubWorker> workers = new ArrayList<>();
    private volatile DnsName.Resolver resolver;
    private Cluster cluster;
    private WorkerClient client;

    private StubWorker add(StubWorker worker, String model) {
        worker.model = model;
        workers.add(worker);
        return worker;
    }

    private void start(int minWorkers, boolean strict, String... dns) {
        List<String> urls = dns.length > 0
                ? List.of()
                : workers.stream().map(worker -> worker.url() + "/").toList();
        var settings = new ClusterSettings(
                "",
                new ClusterSettings.Discovery(urls, List.of(dns), minWorkers, Duration.ofMillis(20)),
                new ClusterSettings.Routing(strict, "", Duration.ofSeconds(30)));
        client = new WorkerClient(settings, WorkerTls.OFF, Optional.empty());
        cluster = new Cluster(settings, new ModelSettings(Map.of()), client, List::of, host -> resolver.resolve(host));
        cluster.start();
    }

    private static void until(Callable<Boolean> condition) {
        await().atMost(Duration.ofSeconds(60))
                .pollInterval(Duration.ofMillis(10))
                .until(condition);
    }

    private void ready(int count) {
        until(() -> cluster.ready().size() == count);
    }

    private static void polledAgain(StubWorker worker) {
        int before = worker.polls.get();
        until(() -> worker.polls.get() > before + 5);
    }

    private int statusOf(String model) {
        return catchThrowableOfType(ClusterException.class, () -> cluster.model(model))
                .status();
    }

    @AfterEach
    void stop() {
        if (cluster != null) {
            cluster.stop();
            client.destroy();
        }
        workers.forEach(StubWorker::close);
    }

    @Test
    void healthWaitsForTheMinimumOnceAndThenFollowsTheDecodeWorkers() {
        StubWorker decode = add(StubWorker.decode("d"), "a");
        StubWorker prefill = add(StubWorker.prefill("p"), "a");
        prefill.state = WorkerStatus.State.STUCK;
        start(2, false);
        ready(1);
        assertThat(cluster.healthy()).isFalse();

        prefill.state = WorkerStatus.State.READY;
        until(cluster::healthy);
        prefill.close();
        ready(1);
        assertThat(cluster.healthy()).isTrue();

        decode.state = WorkerStatus.State.DRAINING;
        until(() -> !cluster.healthy());
    }

    @Test
    void anyNameMeansTheOnlyModel() {
        add(StubWorker.decode("small"), "a").contextLimit = 100;
        add(StubWorker.decode("large"), "a").contextLimit = 200;
        add(StubWorker.prefill("p"), "a");
        start(1, false);
        ready(3);

        var model = new ServedModel("a", Profile.BATON, "stub-weights", workers.get(0).card, 200);
        assertThat(cluster.models()).containsExactly(model).containsOnly(cluster.model("gpt-4o"), cluster.model(null));
    }

    @Test
    void strictNamesRefuseAnotherName() {
        add(StubWorker.decode("d"), "a");
        start(1, true);
        ready(1);

        assertThat(statusOf("gpt-4o")).isEqualTo(404);
        assertThat(cluster.model(null).name()).isEqualTo("a");
    }

    @Test
    void aModelThatLostItsWorkersIsNeverAnsweredByAnother() {
        add(StubWorker.decode("d0"), "a");
        StubWorker lost = add(StubWorker.decode("d1"), "b");
        start(1, false);
        ready(2);
        lost.close();
        ready(1);

        assertThat(statusOf("b")).isEqualTo(503);
        assertThat(cluster.model("any").name()).isEqualTo("a");
        assertThat(cluster.model(null).name()).isEqualTo("a");
        assertThat(cluster.models()).extracting(ServedModel::name).containsExactly("a");
    }

    @Test
    void withNoWorkerYetEveryNameIsUnavailable() {
        start(1, true);

        assertThat(statusOf("a")).isEqualTo(503);
    }

    @Test
    void aWorkerThatLeftDnsGetsNoRequestsButItsLeasesAreRenewedUntilItsStreamsEnd() {
        StubWorker worker = add(StubWorker.decode("d"), "a");
        resolver = host -> new InetAddress[0];
        start(1, false, "workers.test:" + worker.port());
        resolver = host -> InetAddress.getAllByName("127.0.0.1");
        ready(1);
        Worker.Claim stream = cluster.ready().get(0).claim();

        resolver = host -> new InetAddress[0];
        ready(0);
        polledAgain(worker);
        assertThat(worker.lastPoll.get(WorkerApi.FRONTEND_HEADER)).isNotBlank();

        stream.release();
        until(() -> cluster.endpoints().isEmpty());
    }

    @Test
    void whileDnsFailsAWorkerStaysForAsLongAsItAnswers() {
        StubWorker worker = add(StubWorker.decode("d"), "a");
        resolver = host -> InetAddress.getAllByName("127.0.0.1");
        start(1, false, "workers.test:" + worker.port());
        ready(1);

        resolver = host -> {
            throw new UnknownHostException(host);
        };
        polledAgain(worker);
        assertThat(cluster.ready()).hasSize(1);

        worker.close();
        until(() -> cluster.endpoints().isEmpty());
    }

    @Test
    void everyAddressOfANameBecomesAUrl() {
        var name = new DnsName(URI.create("http://workers.test:81"), host ->
                new InetAddress[] {InetAddress.getAllByName("127.0.0.1")[0], InetAddress.getAllByName("::1")[0]});

        name.refresh(url -> true);

        until(() -> name.urls().equals(List.of("http://127.0.0.1:81", "http://[0:0:0:0:0:0:0:1]:81")));
    }

    @Test
    void twoAddressesOfOneWorkerCountOnce() {
        StubWorker one = add(StubWorker.decode("d"), "a");
        add(StubWorker.decode("d"), "a").incarnation = one.incarnation;
        start(2, false);
        workers.forEach(ClusterTest::polledAgain);

        assertThat(cluster.ready()).hasSize(1);
        assertThat(cluster.healthy()).isFalse();
    }

    @Test
    @ExtendWith(OutputCaptureExtension.class)
    void aMismatchIsLoggedOnceByItsField(CapturedOutput output) {
        StubWorker decode = add(StubWorker.decode("d"), "a");
        add(StubWorker.prefill("p"), "a").fingerprint = StubWorker.fingerprint("stub-weights", "q8_0");
        start(1, false);
        ready(2);
        polledAgain(decode);

        assertThat(output.getOut()).containsOnlyOnce("p is not paired with d: kv_type differs: q8_0 against f16");
    }

    @Test
    void aWorkerOfAnotherProtocolVersionIsNotUsed() {
        StubWorker worker = add(StubWorker.decode("d"), "a");
        worker.fingerprint =
                new Fingerprint("stub-weights", "f16", false, "default", 64, "stub", WorkerApi.VERSION + 1);
        start(1, false);
        polledAgain(worker);

        assertThat(cluster.ready()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"worker", "ftp://worker:1", "http://", "a b:1", "worker:99999"})
    void aBadAddressIsRefusedByItsSettingsName(String address) {
        assertThatThrownBy(() -> new ClusterSettings.Discovery(List.of(address), List.of(), 1, Duration.ofSeconds(1)))
                .hasMessageContainingAll("baton.discovery.urls", address);
        assertThatThrownBy(() -> new ClusterSettings.Discovery(List.of(), List.of(address), 1, Duration.ofSeconds(1)))
                .hasMessageContainingAll("baton.discovery.dns", address);
    }
}
