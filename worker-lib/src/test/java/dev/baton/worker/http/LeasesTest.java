package dev.baton.worker.http;

import static dev.baton.worker.http.Leases.Standing.MOVE;
import static dev.baton.worker.http.Leases.Standing.NEW;
import static dev.baton.worker.http.Leases.Standing.RESUMED;
import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.protocol.Owner;
import dev.baton.protocol.WorkerStatus;
import dev.baton.worker.schedule.Outbox;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.reactivestreams.Subscription;
import reactor.core.publisher.BaseSubscriber;

class LeasesTest {
    private long now;
    private boolean stuck;
    private long requests;
    private final Leases leases = new Leases(2, Duration.ofSeconds(15), Duration.ofSeconds(60), () -> stuck, () -> now);

    private final class Reader extends BaseSubscriber<String> {
        final List<String> events = new ArrayList<>();
        final long demand;
        Outbox<String> outbox;
        boolean freed;

        Reader(String frontend, long request, Leases.Standing standing, long demand) {
            this(frontend, new Owner(0, 0, request), standing, demand);
        }

        Reader(String frontend, Owner owner, Leases.Standing standing, long demand) {
            this.demand = demand;
            leases.open(frontend, owner, standing, "beat", error -> error.code().name(), started -> {
                        outbox = started;
                        return () -> freed = true;
                    })
                    .subscribe(this);
        }

        Reader(String frontend) {
            this(frontend, requests++, NEW, Long.MAX_VALUE);
        }

        @Override
        protected void hookOnSubscribe(Subscription subscription) {
            request(demand);
        }

        @Override
        protected void hookOnNext(String event) {
            events.add(event);
        }
    }

    private void pass(int seconds, String renewing) {
        for (int i = 0; i < seconds; i++) {
            now += 1_000_000_000L;
            leases.renew(renewing);
            leases.tick();
        }
    }

    @Test
    void closingTheStreamFreesTheWork() {
        var reader = new Reader("a");
        assertThat(reader.freed).isFalse();

        reader.cancel();

        assertThat(reader.freed).isTrue();
        assertThat(leases.size()).isZero();
    }

    @Test
    void aDrainIsKnownOnceEveryFrontendHasPolledAgain() {
        pass(1, "a");
        pass(1, "b");
        leases.beginDrain();

        pass(1, "a");
        assertThat(leases.frontendsKnowOfDrain()).isFalse();

        pass(1, "b");
        assertThat(leases.frontendsKnowOfDrain()).isTrue();
    }

    @Test
    void aFrozenFrontendLosesItsLeasesAndAnotherKeepsIts() {
        var frozen = new Reader("frozen");
        var live = new Reader("live");

        pass(16, "live");

        assertThat(frozen.events).endsWith("LEASE_EXPIRED");
        assertThat(frozen.freed).isTrue();
        assertThat(live.events).hasSize(16).containsOnly("beat");
        assertThat(live.freed).isFalse();
    }

    @Test
    void aStalledReaderPausesItsRequestAndThenLosesIt() {
        var reader = new Reader("a", 0, NEW, 1);
        int sent = 0;
        for (; reader.outbox.hasRoom(); sent++) {
            reader.outbox.send("token");
        }
        assertThat(sent).isEqualTo(1 + LeasedStream.MAX_UNREAD_EVENTS);

        pass(59, "a");
        assertThat(reader.freed).isFalse();
        pass(2, "a");
        assertThat(reader.freed).isTrue();
        assertThat(leases.size()).isZero();
    }

    @Test
    void aFullWorkerRefusesNewRequestsButNotResumedOnes() {
        List.of("a", "b").forEach(Reader::new);

        assertThat(new Reader("a").events).containsExactly("OVERLOADED");
        assertThat(new Reader("a", 0, RESUMED, 9).outbox).isNotNull();
    }

    @Test
    void oneRequestsChoicesDoNotFillTheWorkerForAnother() {
        List.of(7, 7).forEach(request -> new Reader("a", request, NEW, 9));

        assertThat(new Reader("a", 7, NEW, 9).events).containsExactly("OVERLOADED");
        assertThat(new Reader("a", 8, NEW, 9).outbox).isNotNull();
        assertThat(new Reader("a", 9, NEW, 9).events).containsExactly("OVERLOADED");
    }

    @Test
    void aTenantHasItsPartOfTheLimitThoughAnotherHasUsedEveryAllowance() {
        List.of(1, 2, 3, 4).forEach(request -> new Reader("a", request, RESUMED, 9));

        assertThat(new Reader("a", new Owner(1, 0, 5), NEW, 9).outbox).isNotNull();
        assertThat(new Reader("a", new Owner(1, 0, 6), NEW, 9).events).containsExactly("OVERLOADED");
        assertThat(new Reader("a", new Owner(2, 0, 7), NEW, 9).outbox).isNotNull();
        assertThat(new Reader("a", new Owner(3, 0, 8), NEW, 9).events).containsExactly("OVERLOADED");
    }

    @Test
    void aCallWithoutAnOwnerNeverReachesTheEngine() {
        assertThat(new Reader("a", null, NEW, 9).events).containsExactly("INVALID_REQUEST");
    }

    @Test
    void aFullAndDrainingWorkerStillServesAMove() {
        List.of(1, 2, 3, 4).forEach(request -> new Reader("a", request, RESUMED, 9));
        leases.beginDrain();

        assertThat(new Reader("a", 1, MOVE, 9).outbox).isNotNull();
    }

    @Test
    void drainingRefusesNewRequestsAndLeavesOpenOnes() {
        var open = new Reader("a");
        leases.beginDrain();

        assertThat(leases.state()).isEqualTo(WorkerStatus.State.DRAINING);
        assertThat(new Reader("a").events).containsExactly("DRAINING");
        assertThat(open.freed).isFalse();
    }

    @Test
    void aStuckEngineEndsItsStreamsSoThatTheyResumeElsewhere() {
        var reader = new Reader("a");
        stuck = true;
        pass(1, "a");

        assertThat(reader.events).containsExactly("INTERNAL");
        assertThat(leases.state()).isEqualTo(WorkerStatus.State.STUCK);
    }
}
