package dev.baton.worker.http;

import dev.baton.engine.error.InvalidInputException;
import dev.baton.protocol.BlockLayout;
import dev.baton.protocol.PrefillEvent;
import dev.baton.protocol.PrefillRequest;
import dev.baton.protocol.TokenChain;
import dev.baton.protocol.WorkerApi;
import dev.baton.protocol.WorkerError.Code;
import dev.baton.worker.blocks.Destinations;
import dev.baton.worker.model.LoadedModel;
import dev.baton.worker.schedule.EngineThread;
import dev.baton.worker.schedule.Outbox;
import dev.baton.worker.schedule.Refusal;
import dev.baton.worker.schedule.Task;
import org.springframework.http.MediaType;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestHeader;
import org.springframework.web.bind.annotation.RestController;
import reactor.core.Disposable;
import reactor.core.publisher.Flux;

/** Checks each request, and hands it to the engine thread for as long as its stream is open. */
@RestController
public final class PrefillController {
    private final LoadedModel model;
    private final Destinations destinations;
    private final Leases leases;
    private final EngineThread engine;

    public PrefillController(LoadedModel model, Destinations destinations, Leases leases, EngineThread engine) {
        this.model = model;
        this.destinations = destinations;
        this.leases = leases;
        this.engine = engine;
    }

    @PostMapping(path = WorkerApi.PREFILL, produces = MediaType.APPLICATION_NDJSON_VALUE)
    Flux<PrefillEvent> prefill(
            @RequestHeader(WorkerApi.FRONTEND_HEADER) String frontend, @RequestBody PrefillRequest request) {
        return leases.open(
                frontend,
                request.owner(),
                request.heldTicket() == null ? Leases.Standing.NEW : Leases.Standing.MOVE,
                new PrefillEvent.Heartbeat(),
                PrefillEvent.Failed::new,
                outbox -> start(request, outbox));
    }

    private Disposable start(PrefillRequest request, Outbox<PrefillEvent> outbox) {
        check(model, request);
        var task = new Task.Send(
                request.ticket(),
                new TokenChain(model.fingerprint(), request.cacheSalt(), request.tokens()),
                request.owner(),
                destinations.to(request.ticket(), engine::wake),
                outbox);
        // From here on the frontend counts this worker's death against the request, however soon it comes.
        outbox.send(new PrefillEvent.Heartbeat());
        Long held = request.heldTicket();
        engine.submit(held == null ? scheduler -> scheduler.submit(task) : scheduler -> scheduler.move(task, held));
        return () -> engine.submit(scheduler -> scheduler.cancel(task));
    }

    static void check(LoadedModel model, PrefillRequest request) {
        if (model.embeds()) {
            throw new Refusal(Code.INVALID_REQUEST, "This worker's model gives only embeddings");
        }
        model.fingerprint().difference(request.fingerprint()).ifPresent(difference -> {
            throw new Refusal(Code.MISMATCH, "The workers cannot pair: " + difference);
        });
        int length = request.tokens().length;
        if (length > model.contextLimit()) {
            throw new Refusal(
                    Code.TOO_LONG, "%d tokens do not fit a context of %d".formatted(length, model.contextLimit()));
        }
        int from = request.ticket().from();
        BlockLayout layout = model.store().cache().layout();
        boolean startsBlock = from == layout.boundary(from) || (layout.carriesState() && layout.cuts());
        if (from < 0 || from >= length - 1 || !startsBlock) {
            throw new Refusal(
                    Code.INVALID_REQUEST, "No block of %d tokens starts at position %d".formatted(length, from));
        }
        try {
            model.model().vocabulary().requireAll(request.tokens());
        } catch (InvalidInputException e) {
            throw new Refusal(Code.INVALID_REQUEST, String.valueOf(e.getMessage()));
        }
    }
}
