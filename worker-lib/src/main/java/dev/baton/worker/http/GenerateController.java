package dev.baton.worker.http;

import dev.baton.protocol.DecodeEvent;
import dev.baton.protocol.GenerateRequest;
import dev.baton.protocol.Hold;
import dev.baton.protocol.PromptSource;
import dev.baton.protocol.SwitchSource;
import dev.baton.protocol.TokenChain;
import dev.baton.protocol.WorkerApi;
import dev.baton.protocol.WorkerError.Code;
import dev.baton.worker.model.LoadedModel;
import dev.baton.worker.schedule.EngineThread;
import dev.baton.worker.schedule.Outbox;
import dev.baton.worker.schedule.Refusal;
import dev.baton.worker.schedule.Task;
import org.springframework.http.HttpStatus;
import org.springframework.http.MediaType;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestHeader;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;
import reactor.core.Disposable;
import reactor.core.publisher.Flux;
import reactor.core.scheduler.Schedulers;

/** Checks each request, and hands it to the engine thread for as long as its stream is open. */
@RestController
public final class GenerateController {
    private final LoadedModel model;
    private final Tickets tickets;
    private final Samplers samplers;
    private final Leases leases;
    private final EngineThread engine;

    public GenerateController(
            LoadedModel model, Tickets tickets, Samplers samplers, Leases leases, EngineThread engine) {
        this.model = model;
        this.tickets = tickets;
        this.samplers = samplers;
        this.leases = leases;
        this.engine = engine;
    }

    @PostMapping(path = WorkerApi.GENERATE, produces = MediaType.APPLICATION_NDJSON_VALUE)
    Flux<DecodeEvent> generate(
            @RequestHeader(WorkerApi.FRONTEND_HEADER) String frontend, @RequestBody GenerateRequest request) {
        return leases.<DecodeEvent>open(
                        frontend,
                        request.owner(),
                        isResumed(request) ? Leases.Standing.RESUMED : Leases.Standing.NEW,
                        new DecodeEvent.Heartbeat(),
                        DecodeEvent.Failed::new,
                        outbox -> start(request, outbox))
                // Hashing a long prompt is too slow for an event loop.
                .subscribeOn(Schedulers.boundedElastic(), false);
    }

    @PostMapping(WorkerApi.SWITCH_SOURCE)
    @ResponseStatus(HttpStatus.NO_CONTENT)
    void switchSource(@RequestBody SwitchSource call) {
        engine.submit(scheduler -> scheduler.switchSource(call));
    }

    @PostMapping(WorkerApi.HOLD)
    @ResponseStatus(HttpStatus.NO_CONTENT)
    void hold(@RequestBody Hold call) {
        engine.submit(scheduler -> scheduler.hold(call));
    }

    private Disposable start(GenerateRequest request, Outbox<DecodeEvent> outbox) {
        if (model.embeds()) {
            throw new Refusal(Code.INVALID_REQUEST, "This worker's model gives only embeddings");
        }
        int length = request.tokens().length;
        long wanted = (long) request.promptLength() + request.maxTokens();
        boolean onlyScores = request.scoreFrom() != null && wanted == length;
        if (request.promptLength() < 1 || request.promptLength() > length || (wanted <= length && !onlyScores)) {
            throw new Refusal(
                    Code.INVALID_REQUEST, "A request needs a prompt, and a token limit above its output so far");
        }
        if (length >= model.contextLimit()) {
            throw new Refusal(
                    Code.TOO_LONG,
                    "%d tokens leave no room for output in a context of %d".formatted(length, model.contextLimit()));
        }
        checkScoring(request);
        var task = new Task.Generate(
                tickets.issue(0),
                new TokenChain(model.fingerprint(), request.cacheSalt(), request.tokens()),
                (int) Math.min(wanted, model.contextLimit()),
                request.source(),
                request.expectedCachedTokens(),
                isResumed(request),
                request.owner(),
                request.scoreFrom(),
                () -> samplers.prepare(request),
                outbox);
        engine.submit(scheduler -> scheduler.submit(task));
        return () -> engine.submit(scheduler -> scheduler.cancel(task));
    }

    private static void checkScoring(GenerateRequest request) {
        Integer from = request.scoreFrom();
        if (from == null) {
            return;
        }
        if (from < 0 || from >= request.promptLength() || isResumed(request)) {
            throw new Refusal(Code.INVALID_REQUEST, "Only a prompt's own tokens are scored, and before any output");
        }
        // Blocks carry no logits.
        boolean computed = request.source() == PromptSource.LOCAL && request.expectedCachedTokens() == 0;
        if (!computed || request.sampling().topLogprobs() == null) {
            throw new Refusal(
                    Code.INVALID_REQUEST, "Scoring needs log probabilities, and a prompt that is computed here");
        }
    }

    private static boolean isResumed(GenerateRequest request) {
        return request.tokens().length > request.promptLength();
    }
}
