package dev.baton.frontend.api;

import dev.baton.frontend.cluster.ClusterException;
import dev.baton.frontend.error.ApiException;
import dev.baton.frontend.error.Failures;
import dev.baton.frontend.output.Answer;
import dev.baton.frontend.output.Delta;
import dev.baton.frontend.output.Echo;
import dev.baton.frontend.output.Usage;
import dev.baton.frontend.prompt.Plan;
import dev.baton.frontend.request.Options;
import dev.baton.frontend.routing.Caller;
import dev.baton.frontend.routing.Generation;
import dev.baton.frontend.routing.GenerationEvent;
import dev.baton.frontend.routing.GenerationRequest;
import dev.baton.frontend.routing.OutputToken;
import dev.baton.frontend.routing.Report;
import dev.baton.frontend.routing.Router;
import dev.baton.frontend.usage.Work;
import dev.baton.protocol.Origin;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/** One request as it runs: its generation, and an answer for each choice of each prompt. */
public final class Completion implements Work {
    private final Plan plan;
    private final Generation generation;
    private final List<Answer> answers;
    /** One for each answer, or none. */
    private final List<Echo> echoes;

    private final long startNanos = System.nanoTime();
    private volatile boolean admitted;
    private volatile boolean finished;

    /** More of the choice with this index among all of the request's. */
    record Piece(int choice, Delta delta) {}

    Completion(Plan plan, Caller caller, Router router) {
        this.plan = plan;
        Options options = plan.options();
        var request = new GenerationRequest(
                plan.model(),
                plan.prompts(),
                plan.maxTokens(),
                plan.sampling(),
                options.cacheSalt(),
                options.remotePrefill(),
                caller,
                options.choices(),
                options.echo() && plan.sampling().topLogprobs() != null,
                options.seeded());
        router.lack(request).ifPresent(lack -> {
            throw ApiException.unsupported(lack.param(), lack.reason());
        });
        generation = router.generate(request);
        answers = Stream.generate(() -> new Answer(
                        options.stops(),
                        options.stopTokens(),
                        plan.sampling(),
                        plan.constraint().outputFormat()))
                .limit((long) plan.prompts().size() * options.choices())
                .toList();
        echoes = plan.echoes().stream()
                .flatMap(text -> Stream.generate(() -> new Echo(text)).limit(options.choices()))
                .toList();
    }

    /** Subscribing starts the work, and cancelling stops it. */
    Flux<Piece> pieces() {
        // Not with handle(), which would enter and leave the request's trace for every token.
        return generation
                .events()
                .map(this::piece)
                .filter(Optional::isPresent)
                .map(Optional::orElseThrow)
                .doOnComplete(() -> finished = true)
                .onErrorMap(ClusterException.class, e -> Failures.blame(e, fieldAtFault(e)));
    }

    @Override
    public boolean admitted() {
        return admitted;
    }

    @Override
    public boolean finished() {
        return finished;
    }

    @Override
    public String model() {
        return plan.model().name();
    }

    @Override
    public Usage usage() {
        return new Usage(
                plan.prompts().stream().mapToInt(prompt -> prompt.length).sum(),
                answers.stream().mapToInt(Answer::tokens).sum(),
                generation.cachedTokens(),
                answers.stream().mapToInt(Answer::reasoningTokens).sum());
    }

    @Override
    public Report report() {
        return generation.report();
    }

    /** The {@code baton} object of one choice. */
    public JsonNode report(int choice) {
        Report report = generation.report(choice);
        ObjectNode json = JsonNodeFactory.instance
                .objectNode()
                .put("prefill_worker", report.prefillWorker())
                .put("decode_worker", report.decodeWorker())
                .put("transport", report.transport())
                .put("transferred_tokens", report.transferredTokens())
                .put("transferred_bytes", report.transferredBytes())
                .put("decode_prompt_tokens", report.decodePromptTokens())
                .put("attempts", report.attempts())
                .put("drafted_tokens", report.draftedTokens())
                .put("accepted_tokens", report.acceptedTokens());
        if (report.localReason() != null) {
            json.put("local_reason", report.localReason());
        }
        if (report.path().size() > 1) {
            ArrayNode path = json.putArray("path");
            for (Report.Stage stage : report.path()) {
                path.addObject()
                        .put("worker", stage.worker())
                        .put("arrival", stage.arrival().label())
                        .put("after_tokens", stage.afterTokens());
            }
        }
        ObjectNode cached = json.putObject("cached_tokens");
        for (Origin origin : Origin.values()) {
            cached.put(origin.label(), report.cachedTokens().from(origin));
        }
        json.putObject("timings")
                .put("queue_ms", milliseconds(report.queue()))
                .put("prefill_ms", milliseconds(report.prefill()))
                .put("first_token_ms", milliseconds(report.firstToken()))
                .put("total_ms", milliseconds(Duration.ofNanos(System.nanoTime() - startNanos)));
        return json;
    }

    /** How often a worker has taken up that choice: once, and again for each resumption or move. */
    public int stages(int choice) {
        return generation.report(choice).path().size();
    }

    private Optional<Piece> piece(GenerationEvent event) {
        if (event instanceof GenerationEvent.Token next) {
            return push(next.choice(), next.token());
        }
        if (event instanceof GenerationEvent.Finished end) {
            return piece(end.choice(), answers.get(end.choice()).finish(end.reason()), null);
        }
        if (event instanceof GenerationEvent.Scored next) {
            return Optional.of(
                    new Piece(next.choice(), echoes.get(next.choice()).score(next.token())));
        }
        admitted = true;
        return Optional.empty();
    }

    private Optional<Piece> push(int choice, OutputToken token) {
        Delta delta = answers.get(choice).push(token);
        if (delta.ending() != null) {
            generation.cancel(choice);
        }
        return piece(choice, delta, token);
    }

    private Optional<Piece> piece(int choice, Delta ofAnswer, @Nullable OutputToken token) {
        Delta delta = echoes.isEmpty() ? ofAnswer : echoes.get(choice).follow(ofAnswer, token);
        return delta.isEmpty() ? Optional.empty() : Optional.of(new Piece(choice, delta));
    }

    /** Everything else that a worker checks has been checked here already. */
    private @Nullable String fieldAtFault(ClusterException failure) {
        return failure.code().equals("invalid_request") ? plan.constraint().param() : null;
    }

    private static double milliseconds(Duration time) {
        return Math.round(time.toNanos() / 1e4) / 100.0;
    }
}
