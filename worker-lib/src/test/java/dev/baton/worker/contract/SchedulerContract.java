package dev.baton.worker.contract;

import dev.baton.worker.schedule.BatchPolicy;
import org.junit.jupiter.api.Nested;

/** What the scheduler must do under any policy. Each role's test inherits it. */
public abstract class SchedulerContract {
    private final BatchPolicy policy;

    protected SchedulerContract(BatchPolicy policy) {
        this.policy = policy;
    }

    @Nested
    class Generating extends GenerateContract {
        Generating() {
            super(policy);
        }
    }

    @Nested
    class Sending extends SendContract {
        Sending() {
            super(policy);
        }
    }

    @Nested
    class Tenants extends TenantContract {
        Tenants() {
            super(policy);
        }
    }

    @Nested
    class Drafting extends DraftContract {
        Drafting() {
            super(policy);
        }
    }

    @Nested
    class Caching extends CacheContract {
        Caching() {
            super(policy);
        }
    }

    @Nested
    class Checkpointing extends CheckpointContract {
        Checkpointing() {
            super(policy);
        }
    }

    @Nested
    class Simulated extends SimulationContract {
        Simulated() {
            super(policy);
        }
    }

    @Nested
    class Sharing extends FairnessContract {
        Sharing() {
            super(policy);
        }
    }

    @Nested
    class Moving extends MoveContract {
        Moving() {
            super(policy);
        }
    }

    @Nested
    class Timing extends TimingContract {
        Timing() {
            super(policy);
        }
    }

    @Nested
    class Scoring extends ScoreContract {
        Scoring() {
            super(policy);
        }
    }

    @Nested
    class Embedding extends EmbedContract {
        Embedding() {
            super(policy);
        }
    }
}
