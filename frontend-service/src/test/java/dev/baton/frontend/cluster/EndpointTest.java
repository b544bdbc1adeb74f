package dev.baton.frontend.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.baton.frontend.StubWorker;
import dev.baton.protocol.Fingerprint;
import dev.baton.protocol.WorkerApi;
import dev.baton.protocol.WorkerStatus;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import reactor.core.publisher.Flux;

/** Nothing polls here unless the test does, so what routing knows can only have come from the test's own reads. */
class EndpointTest {
    private static final Duration PATIENCE = Duration.ofSeconds(60);

    private final StubWorker stub = StubWorker.decode("d");
    private final WorkerClient client = new WorkerClient(
            new ClusterSettings(
                    "",
                    new ClusterSettings.Discovery(List.of(), List.of(), 1, Duration.ofSeconds(1)),
                    new ClusterSettings.Routing(false, "", PATIENCE)),
            WorkerTls.OFF,
            Optional.empty());
    /** The ready worker, each time that routing was told to look. */
    private final List<Optional<Worker>> routed = new CopyOnWriteArrayList<>();

    private final Pool pool =
            new Pool(Profile.BATON, null, null, 0, List.of(), List.of(), url -> new BatonProbe(url, client, PATIENCE));
    private final Endpoint endpoint = new Endpoint(stub.url(), pool, PATIENCE, this::route);

    private void route() {
        routed.add(Optional.ofNullable(endpoint.readyWorker()));
    }

    @AfterEach
    void stop() {
        client.destroy();
        stub.close();
    }

    @Test
    void routingHasAWorkerBeforeALiveReadCallsItReady() {
        var routedAtReply = endpoint.read().map(status -> List.copyOf(routed)).block(PATIENCE);

        assertThat(routedAtReply).singleElement().matches(Optional::isPresent);
    }

    @Test
    void aLiveReadFindsARestartAndADrain() {
        endpoint.read().block(PATIENCE);
        stub.incarnation = "second";
        endpoint.read().block(PATIENCE);
        assertThat(endpoint.readyWorker().status().incarnation()).isEqualTo("second");

        stub.state = WorkerStatus.State.DRAINING;
        endpoint.read().block(PATIENCE);
        assertThat(endpoint.readyWorker()).isNull();
    }

    @Test
    @ExtendWith(OutputCaptureExtension.class)
    void aWorkerThatEndsAfterADrainDrawsNoWarning(CapturedOutput output) {
        stub.state = WorkerStatus.State.DRAINING;
        endpoint.read().block(PATIENCE);
        stub.close();

        await().atMost(PATIENCE).until(() -> {
            endpoint.poll();
            return !endpoint.answers();
        });

        assertThat(output).contains(stub.url() + " has left").doesNotContain(stub.url() + " cannot be used");
    }

    @Test
    void readsAtTheSameTimeFindOneWorker() {
        Flux.range(0, 16).flatMap(each -> endpoint.read()).blockLast(PATIENCE);

        assertThat(routed).hasSize(16).containsOnly(Optional.of(endpoint.readyWorker()));
    }

    @Test
    void anOlderPollThatFailsLateDoesNotUndoALiveRead() {
        stub.frozen = true;
        endpoint.poll();
        await().atMost(PATIENCE).until(() -> stub.ignored.get() == 1);
        stub.frozen = false;
        endpoint.read().block(PATIENCE);

        stub.close();

        await().atMost(PATIENCE).until(() -> routed.size() == 2);
        assertThat(routed).allMatch(Optional::isPresent);
    }

    @Test
    void aWorkerOfAnotherProtocolIsReadButNotRouted() {
        stub.fingerprint = new Fingerprint("stub-weights", "f16", false, "default", 64, "stub", WorkerApi.VERSION + 1);

        assertThat(endpoint.read().block(PATIENCE).id()).isEqualTo("d");
        assertThat(endpoint.worker()).isNull();
    }
}
