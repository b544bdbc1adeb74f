package dev.baton.frontend.placement;

import dev.baton.frontend.cluster.Worker;
import dev.baton.protocol.Role;
import dev.baton.protocol.WorkerStatus;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.function.BiPredicate;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** Decides who computes a prompt, once its generating worker is known. {@link Placement} calls it under its lock. */
final class PromptPlanner {
    private static final Duration PROBE_INTERVAL = Duration.ofSeconds(30);

    private final Candidates candidates;
    private final Lending lending;
    private final CacheEstimates caches;
    private final PromptsInFlight inFlight;
    private final LongSupplier nanoClock;
    /** When each worker was last sent a prompt by another. */
    private final Map<Worker, Long> lastRemoteNanos = Collections.synchronizedMap(new WeakHashMap<>());

    PromptPlanner(
            Candidates candidates,
            Lending lending,
            CacheEstimates caches,
            PromptsInFlight inFlight,
            LongSupplier nanoClock) {
        this.candidates = candidates;
        this.lending = lending;
        this.caches = caches;
        this.inFlight = inFlight;
        this.nanoClock = nanoClock;
    }

    /** Needs no lock. */
    void markSending(Worker receiver) {
        lastRemoteNanos.put(receiver, nanoClock.getAsLong());
    }

    /** The one of these decode workers that is computing the same prefix for a stream of its own, if it is worth following. */
    @Nullable
    Worker streamToFollow(List<Worker> decoders, Demand demand) {
        return demand.mode() == RemotePrefill.ALWAYS
                ? null
                : toFollow(demand, (worker, sends) -> !sends && decoders.contains(worker));
    }

    /**
     * A request follows another if the prefix that it saves is most of what it lacks, and is longer than the rest of that
     * worker's queue.
     */
    private @Nullable Worker toFollow(Demand demand, BiPredicate<Worker, Boolean> which) {
        PromptsInFlight.Leader leader =
                demand.scores() || !candidates.mindsCaches() ? null : inFlight.leader(demand.prompt(), which);
        if (leader == null) {
            return null;
        }
        Worker worker = leader.worker();
        int saved = leader.sharedTokens() - demand.prompt().heldOn(worker);
        boolean worthIt = saved >= demand.prompt().length() - leader.sharedTokens()
                && saved >= worker.pendingPromptTokens() - saved;
        return worthIt ? worker : null;
    }

    /**
     * @param cachedTokens how much of the prompt the generating worker has, and so where a sender would start
     * @param reachableTokens how much it would have if it computed the rest, after any fetch
     * @param chosenSender keeps the job, if there is one
     */
    PromptPlan plan(
            Worker.Claim generator,
            Demand demand,
            int cachedTokens,
            int reachableTokens,
            @Nullable Worker chosenSender) {
        generator.computing(0);
        generator.markActivity(Worker.Activity.WAITING);
        List<Worker> senders = senders(generator.worker(), demand);
        Worker followed = demand.mode() == RemotePrefill.NEVER
                ? null
                : toFollow(demand, (worker, sends) -> sends && senders.contains(worker));
        PrefillDecision decision = decide(
                generator.worker(), demand, demand.prompt().length() - reachableTokens, senders, followed != null);
        if (!decision.remote()) {
            return local(generator, demand, decision, reachableTokens);
        }
        Worker first = chosenSender != null ? chosenSender : followed;
        Worker.Claim sender = claimSender(
                senders.stream()
                        .sorted(Comparator.comparing(worker -> !worker.equals(first)))
                        .toList(),
                demand);
        return sender == null
                ? local(generator, demand, PrefillDecision.NO_PREFILL_WORKER, reachableTokens)
                : new PromptPlan.Remote(decision, cachedTokens, sender);
    }

    Worker.@Nullable Claim nextSender(Worker receiver, Demand demand) {
        return claimSender(senders(receiver, demand), demand);
    }

    PromptPlan firstPlan(Worker.Claim generator, Demand demand, @Nullable Worker sibling) {
        Worker worker = generator.worker();
        int length = demand.prompt().length();
        if (worker.profile().needsSender()) {
            return plan(generator, demand, 0, 0, null);
        }
        if (demand.scores()) {
            return local(generator, demand, PrefillDecision.SCORED, 0);
        }
        if (worker.status().role() == Role.PREFILL) {
            return local(
                    generator,
                    demand,
                    PrefillDecision.LENT_PREFILL,
                    length - caches.uncachedOn(worker, demand.prompt()));
        }
        if (worker.equals(sibling) && demand.mode() != RemotePrefill.NEVER) {
            return local(
                    generator, demand, PrefillDecision.SHORT, worker.layout().sharedEnd(length, length - 1));
        }
        int reachable = length - caches.uncachedOn(worker, demand.prompt());
        if (demand.mode() == RemotePrefill.AUTO && streamToFollow(List.of(worker), demand) != null) {
            return local(generator, demand, PrefillDecision.FOLLOWS_STREAM, reachable);
        }
        return plan(generator, demand, demand.prompt().heldOn(worker), reachable, null);
    }

    private PromptPlan local(Worker.Claim generator, Demand demand, PrefillDecision reason, int cachedTokens) {
        generator.computing(demand.prompt().length() - cachedTokens);
        generator.markActivity(demand.generating());
        inFlight.add(generator, false, demand.prompt());
        boolean whateverIsCached = reason == PrefillDecision.NEVER
                || reason == PrefillDecision.LENT_PREFILL
                // It may get there first, and then leads.
                || reason == PrefillDecision.FOLLOWS_STREAM
                || reason == PrefillDecision.NO_PREFILL_WORKER;
        return new PromptPlan.Local(reason, whateverIsCached ? 0 : cachedTokens);
    }

    /** The prefill workers, behind any idle decode workers that would be done sooner. */
    private List<Worker> senders(Worker receiver, Demand demand) {
        List<Worker> senders = new ArrayList<>(candidates.senders(receiver, Role.PREFILL, demand));
        if (!senders.isEmpty()) {
            senders.addAll(0, lending.senders(receiver, senders.get(0), demand));
        }
        return senders;
    }

    private PrefillDecision decide(
            Worker generator, Demand demand, int uncachedTokens, List<Worker> senders, boolean followsSender) {
        if (generator.profile().needsSender()) {
            return PrefillDecision.ALWAYS;
        }
        if (demand.mode() == RemotePrefill.NEVER) {
            return PrefillDecision.NEVER;
        }
        if (senders.isEmpty()) {
            return PrefillDecision.NO_PREFILL_WORKER;
        }
        if (demand.mode() == RemotePrefill.ALWAYS) {
            return PrefillDecision.ALWAYS;
        }
        boolean fragment = uncachedTokens < generator.layout().blockTokens();
        if (followsSender && !fragment) {
            return PrefillDecision.FOLLOWS_SENDER;
        }
        Worker prefiller = senders.stream()
                .filter(sender -> sender.status().role() == Role.PREFILL)
                .findFirst()
                .orElseThrow();
        if (fragment && lending.keepsFragment(generator, prefiller, demand)) {
            return PrefillDecision.SHORT;
        }
        if (lending.readsPrompt(generator, uncachedTokens, prefiller, demand)) {
            return fragment ? PrefillDecision.SHORT : PrefillDecision.IDLE_DECODE;
        }
        return weigh(generator, senders.get(0), demand, uncachedTokens);
    }

    private PrefillDecision weigh(Worker generator, Worker sender, Demand demand, int uncachedTokens) {
        WorkerStatus receiving = generator.status();
        Long lastRemote = lastRemoteNanos.get(generator);
        return PrefillDecision.auto(
                PrefillDecision.Side.of(generator, uncachedTokens),
                PrefillDecision.Side.of(sender, caches.uncachedOn(sender, demand.prompt())),
                new PrefillDecision.Link(
                        receiving.kvBytesPerToken(),
                        // Once more for the tokens after the checkpoint.
                        generator.layout().stateBytesOf(uncachedTokens)
                                + generator.layout().stateBytes(),
                        sender.status().load().linkBytesPerSecond().getOrDefault(receiving.incarnation(), 0.0),
                        // Only Baton's own workers measure their links.
                        generator.isOwn()
                                && (lastRemote == null
                                        || nanoClock.getAsLong() - lastRemote > PROBE_INTERVAL.toNanos())),
                Math.max(receiving.load().generating(), generator.requests() - 1),
                receiving.fingerprint().blockTokens(),
                sender.status().shortPromptTokens());
    }

    private Worker.@Nullable Claim claimSender(List<Worker> ranked, Demand demand) {
        Worker.Claim claim = Candidates.claimFirst(ranked);
        if (claim != null) {
            claim.computing(caches.uncachedOn(claim.worker(), demand.prompt()));
            inFlight.add(claim, true, demand.prompt());
            boolean fragment = demand.prompt().length()
                    < claim.worker().status().fingerprint().blockTokens();
            claim.markActivity(fragment ? Worker.Activity.SENDING_FRAGMENT : Worker.Activity.SENDING);
        }
        return claim;
    }
}
