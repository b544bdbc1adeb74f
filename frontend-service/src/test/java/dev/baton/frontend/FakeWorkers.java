package dev.baton.frontend;

import dev.baton.frontend.cluster.Profile;
import dev.baton.frontend.cluster.ServedModel;
import dev.baton.frontend.cluster.Worker;
import dev.baton.protocol.ModelCard;
import dev.baton.protocol.Role;
import dev.baton.protocol.WorkerStatus;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.LongSupplier;

/** Workers with no process behind them, on a clock that the test owns. A poll happens when the test says so. */
public final class FakeWorkers {
    public static final ServedModel MODEL =
            new ServedModel("stub", Profile.BATON, "stub-weights", new ModelCard(null, "", "", 258), 8192);

    public final List<Fake> all = new ArrayList<>();
    private final LongSupplier nanoClock;

    public FakeWorkers(LongSupplier nanoClock) {
        this.nanoClock = nanoClock;
    }

    public Fake add(Role role, String id) {
        var fake = new Fake(role, id);
        all.add(fake);
        return fake;
    }

    public List<Worker> ready() {
        return all.stream().filter(fake -> fake.ready).map(fake -> fake.worker).toList();
    }

    /** The frontend sees a change of its fields at the next {@link #poll}. */
    public final class Fake implements Worker.Contact {
        public final Worker worker;
        public boolean ready = true;
        public String corePool = "";
        public WorkerStatus.Cache cache = StubWorker.CACHE;
        public WorkerStatus.Load load = new WorkerStatus.Load(0, 16_384, 0, 0, 0, 0, 0, Map.of());

        private final Role role;
        private final String id;
        private boolean suspected;

        private Fake(Role role, String id) {
            this.role = role;
            this.id = id;
            this.worker = new Worker(this, status(), new Profile.Own(MODEL.card()), nanoClock);
        }

        public void poll() {
            suspected = false;
            worker.update(status());
        }

        @Override
        public String url() {
            return id;
        }

        @Override
        public boolean answersAs(Worker incarnation) {
            return ready;
        }

        @Override
        public boolean suspected() {
            return suspected;
        }

        @Override
        public void suspect() {
            suspected = true;
        }

        private WorkerStatus status() {
            return new WorkerStatus(
                    id,
                    id,
                    role,
                    1,
                    WorkerStatus.State.READY,
                    MODEL.name(),
                    StubWorker.FINGERPRINT,
                    List.of(),
                    MODEL.contextLimit(),
                    1024,
                    cache,
                    128,
                    corePool,
                    load,
                    null);
        }
    }
}
