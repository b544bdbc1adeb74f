package dev.baton.frontend.placement;

import dev.baton.frontend.cluster.Cluster;
import dev.baton.frontend.cluster.ServedModel;
import dev.baton.frontend.cluster.Worker;
import dev.baton.protocol.Role;
import java.util.ArrayList;
import java.util.IntSummaryStatistics;
import java.util.List;
import java.util.Set;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.stereotype.Component;

/**
 * Picks the workers for an attempt, and claims them. Picking and claiming are one step under a lock, so each request of
 * a burst sees the load of those before it.
 */
@Component
public final class Placement {
    /** A moving stream stands still until all its KV has arrived, so the others go on generating until their turn. */
    private static final int MOST_ARRIVING_TOKENS = 2048;

    private final Supplier<List<Worker>> ready;
    private final Fetches fetches;
    private final Candidates candidates;
    private final Lending lending;
    private final PromptPlanner planner;

    @Autowired
    Placement(Cluster cluster, PlacementSettings settings) {
        this(cluster::ready, settings, System::nanoTime);
    }

    public Placement(Supplier<List<Worker>> ready, PlacementSettings settings, LongSupplier nanoClock) {
        this.ready = ready;
        this.fetches = new Fetches(ready, nanoClock);
        var inFlight = new PromptsInFlight();
        var caches = new CacheEstimates(fetches, inFlight);
        this.candidates = new Candidates(ready, caches, settings.policy());
        this.lending = new Lending(settings.lendWorkers(), ready, candidates, caches, nanoClock);
        this.planner = new PromptPlanner(candidates, lending, caches, inFlight, nanoClock);
    }

    /** The largest among the model's ready decode workers, or 0. */
    public int contextLimit(ServedModel model) {
        return ready.get().stream()
                .filter(worker -> worker.decodes(model))
                .mapToInt(worker -> worker.status().contextLimit())
                .max()
                .orElse(0);
    }

    /** Whether a ready decode worker fits the prompt, even one that cannot be asked just now. */
    public boolean hasReadyWorker(Demand demand) {
        List<Worker> workers = ready.get();
        return workers.stream()
                .anyMatch(worker -> worker.decodes(demand.model())
                        && worker.canAnswerAmong(workers)
                        && Candidates.canGenerate(worker, demand));
    }

    /**
     * Null when no worker can be asked now.
     *
     * @param sibling goes first: another choice has just put the prompt's full blocks into its cache
     */
    public @Nullable Route place(Demand demand, Set<Worker> excluded, @Nullable Worker sibling) {
        // Hashing a long prompt takes a while, and needs no lock.
        ready.get().stream()
                .filter(worker -> worker.hasWeightsOf(demand.model()))
                .forEach(demand.prompt()::heldOn);
        synchronized (this) {
            List<Worker> ranked = new ArrayList<>(candidates.decoders(demand, excluded));
            Worker followed = sibling != null ? sibling : planner.streamToFollow(ranked, demand);
            if (followed != null && ranked.remove(followed)) {
                ranked.add(0, followed);
            } else if (!ranked.isEmpty()) {
                Worker best = ranked.get(0);
                ranked.addAll(
                        0,
                        demand.scores()
                                ? lending.scorers(best, demand, excluded)
                                : lending.streamHosts(best, demand, excluded));
            }
            Worker.Claim claim = Candidates.claimFirst(ranked);
            if (claim == null) {
                return null;
            }
            PromptPlan plan = planner.firstPlan(claim, demand, sibling);
            if (plan instanceof PromptPlan.Local && claim.worker().profile().needsSender()) {
                // Every sender's circuit is open.
                claim.release();
                return null;
            }
            return new Route(claim, plan);
        }
    }

    /**
     * Decides who computes the prompt, given how much of it the generating worker has cached.
     *
     * @param chosenSender that of a plan whose estimate was false. It keeps the job, if there still is one
     */
    public synchronized PromptPlan plan(
            Worker.Claim generator, Demand demand, int cachedTokens, @Nullable Worker chosenSender) {
        return planner.plan(generator, demand, cachedTokens, cachedTokens, chosenSender);
    }

    /** Claims a worker to send the prompt in place of one that has failed or gone. */
    public synchronized Worker.@Nullable Claim nextSender(Worker receiver, Demand demand) {
        return planner.nextSender(receiver, demand);
    }

    /** What the worker should fetch before it computes the prompt, or null for nothing. */
    public @Nullable Fetch fetchFor(Worker target, Demand demand) {
        Fetches.Priced best = demand.scores() ? null : fetches.best(target, demand.prompt());
        return best == null ? null : best.fetch();
    }

    /** After a failure, the target fetches nothing from that holder for a while. */
    public void markFetchEnded(Fetch fetch, Worker target, boolean failed) {
        fetches.ended(fetch.holder(), target, failed);
    }

    /**
     * Claims a worker to take over a running stream, or returns null if none could at once. A decode worker gives up a
     * stream only when it drains, so a prefill worker may stand in for it even if the two share their cores.
     */
    public synchronized Worker.@Nullable Claim moveTarget(Worker from, Demand demand, Set<Worker> excluded) {
        List<Worker> ranked = new ArrayList<>(candidates.standIns(from, Role.DECODE, demand, excluded));
        if (from.status().role() == Role.DECODE && lending.allowed(demand)) {
            ranked.addAll(candidates.standIns(from, Role.PREFILL, demand, excluded));
        }
        ranked.removeIf(worker -> worker.status().load().waiting() > 0);
        if (!ranked.isEmpty()) {
            // A turn at the best role is worth waiting for.
            Role role = ranked.get(0).status().role();
            ranked.removeIf(
                    worker -> worker.status().role() != role || worker.arrivingTokens() >= MOST_ARRIVING_TOKENS);
        }
        Worker.Claim claim = Candidates.claimFirst(ranked);
        if (claim != null) {
            claim.markActivity(demand.generating());
            claim.arriving(demand.prompt().length());
        }
        return claim;
    }

    /** How many ready workers serve an embedding model. */
    public int embedders(ServedModel model) {
        return (int) ready.get().stream().filter(worker -> worker.serves(model)).count();
    }

    /** Whether a ready worker fits each of these inputs, even one that cannot be asked just now. */
    public boolean hasReadyEmbedder(ServedModel model, List<int[]> inputs) {
        int longest = lengths(inputs).getMax();
        return ready.get().stream().anyMatch(worker -> Candidates.canEmbed(worker, model, longest));
    }

    /** Claims the worker with the fewest tokens to read, or returns null if none can be asked now. */
    public synchronized Worker.@Nullable Claim claimEmbedder(
            ServedModel model, List<int[]> inputs, Set<Worker> excluded) {
        IntSummaryStatistics lengths = lengths(inputs);
        Worker.Claim claim = Candidates.claimFirst(candidates.embedders(model, lengths.getMax(), excluded));
        if (claim != null) {
            claim.computing((int) lengths.getSum());
        }
        return claim;
    }

    private static IntSummaryStatistics lengths(List<int[]> inputs) {
        return inputs.stream().mapToInt(input -> input.length).summaryStatistics();
    }

    /** Whether a worker that was chosen a while ago should still be called. */
    public boolean usable(Worker worker) {
        return worker.trusted() && ready.get().contains(worker);
    }

    /** Notes that a transfer begins. */
    public void markSending(Worker receiver) {
        planner.markSending(receiver);
    }

    /** Notes that a lent decode worker's blocks did not reach their receiver. */
    public void markCannotSend(Worker lent) {
        lending.markCannotSend(lent);
    }

    /** Notes that the generating worker has the whole prompt. */
    public void markPrefilled(Worker.Claim generator, Demand demand) {
        generator.computing(0);
        generator.arriving(0);
        generator.markActivity(demand.generating());
        markCachedOn(generator.worker(), demand.prompt());
    }

    /** Notes that the worker has read the prompt, before it reports so itself. */
    public void markCachedOn(Worker worker, HashedPrompt prompt) {
        CacheEstimates.assume(worker, prompt, worker.layout().promptCheckpoint(prompt.length()));
    }

    /** The same for a prompt with its answer, which is the start of the conversation's next turn. */
    public void markAnsweredOn(Worker worker, HashedPrompt conversation) {
        CacheEstimates.assume(worker, conversation, conversation.length() - 1);
    }
}
