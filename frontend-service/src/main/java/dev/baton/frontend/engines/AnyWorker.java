package dev.baton.frontend.engines;

import dev.baton.frontend.cluster.Cluster;
import dev.baton.frontend.cluster.ClusterException;
import dev.baton.frontend.cluster.ServedModel;
import dev.baton.frontend.cluster.Worker;
import dev.baton.frontend.cluster.WorkerFault;
import dev.baton.frontend.routing.Countdown;
import dev.baton.frontend.routing.FailureKind;
import dev.baton.protocol.Role;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;
import reactor.core.publisher.Mono;

/** Calls the tokenizer of any worker that has the model's weights, and moves on to another when that one fails. */
@Component
public final class AnyWorker {
    private static final int MAX_WORKERS = 4;
    /** For a worker that answers its polls all the while. */
    private static final Duration MAX_WAIT = Duration.ofSeconds(30);

    private final Cluster cluster;

    AnyWorker(Cluster cluster) {
        this.cluster = cluster;
    }

    /** The only error is a {@link ClusterException}. */
    public <T> Mono<T> ask(ServedModel model, Function<Worker, Mono<T>> call) {
        return Mono.defer(() -> ask(model, call, new HashSet<>(), null));
    }

    /** {@code last} is the latest fault, unless a worker was overloaded: that one lives, which makes it a 429. */
    private <T> Mono<T> ask(
            ServedModel model, Function<Worker, Mono<T>> call, Set<Worker> tried, @Nullable WorkerFault last) {
        Worker worker = tried.size() < MAX_WORKERS ? choose(model, tried) : null;
        if (worker == null) {
            return Mono.error(giveUp(model, last));
        }
        tried.add(worker);
        // A long text takes a while and has no heartbeats, so it is the polls that tell whether the worker lives.
        Mono<Long> lost = Mono.delay(Countdown.TICK)
                .repeat()
                .filter(tick -> !worker.answers())
                .next();
        return call.apply(worker)
                .single()
                .timeout(lost)
                .timeout(MAX_WAIT, Mono.error(WorkerFault::busy))
                .onErrorResume(error -> {
                    WorkerFault fault = WorkerFault.of(error);
                    return switch (Faults.kind(fault)) {
                        case INVALID -> Mono.error(ClusterException.invalid(fault.getMessage()));
                        case TOO_LONG -> Mono.error(ClusterException.tooLong(fault.getMessage()));
                        case OVERLOADED -> ask(model, call, tried, fault);
                        default -> {
                            worker.suspect();
                            yield died(fault) && last != null && died(last)
                                    ? Mono.error(ClusterException.workersDied())
                                    : ask(model, call, tried, overloaded(last) ? last : fault);
                        }
                    };
                });
    }

    /** A decode worker if possible: the request depends on one anyway, and may never need a prefill worker. */
    private @Nullable Worker choose(ServedModel model, Set<Worker> tried) {
        List<Worker> workers = new ArrayList<>(cluster.ready());
        Collections.shuffle(workers);
        return workers.stream()
                .filter(worker -> worker.hasWeightsOf(model) && !tried.contains(worker))
                .min(Comparator.comparing((Worker worker) -> !worker.trusted())
                        .thenComparing(worker -> worker.status().role() != Role.DECODE))
                .orElse(null);
    }

    private static boolean died(WorkerFault fault) {
        return Faults.kind(fault) == FailureKind.DIED;
    }

    private static boolean overloaded(@Nullable WorkerFault fault) {
        return fault != null && Faults.kind(fault) == FailureKind.OVERLOADED;
    }

    private static ClusterException giveUp(ServedModel model, @Nullable WorkerFault last) {
        String message = "No worker could tokenize for the model '" + model.name() + "'";
        return last != null && overloaded(last)
                ? ClusterException.overloaded(message + ": " + last.getMessage())
                : ClusterException.unavailable(message);
    }
}
