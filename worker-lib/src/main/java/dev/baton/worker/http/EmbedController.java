package dev.baton.worker.http;

import dev.baton.engine.error.InvalidInputException;
import dev.baton.protocol.EmbedEvent;
import dev.baton.protocol.EmbedRequest;
import dev.baton.protocol.TokenChain;
import dev.baton.protocol.WorkerApi;
import dev.baton.protocol.WorkerError.Code;
import dev.baton.worker.model.LoadedModel;
import dev.baton.worker.schedule.EngineThread;
import dev.baton.worker.schedule.Outbox;
import dev.baton.worker.schedule.Refusal;
import dev.baton.worker.schedule.Task;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.springframework.http.MediaType;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestHeader;
import org.springframework.web.bind.annotation.RestController;
import reactor.core.Disposable;
import reactor.core.publisher.Flux;

/** Checks each request, and hands its inputs to the engine thread for as long as its stream is open. */
@RestController
public final class EmbedController {
    private final LoadedModel model;
    private final Leases leases;
    private final EngineThread engine;

    public EmbedController(LoadedModel model, Leases leases, EngineThread engine) {
        this.model = model;
        this.leases = leases;
        this.engine = engine;
    }

    @PostMapping(path = WorkerApi.EMBED, produces = MediaType.APPLICATION_NDJSON_VALUE)
    Flux<EmbedEvent> embed(
            @RequestHeader(WorkerApi.FRONTEND_HEADER) String frontend, @RequestBody EmbedRequest request) {
        return leases.open(
                frontend,
                request.owner(),
                Leases.Standing.NEW,
                new EmbedEvent.Heartbeat(),
                EmbedEvent.Failed::new,
                outbox -> start(request, outbox));
    }

    private Disposable start(EmbedRequest request, Outbox<EmbedEvent> outbox) {
        List<int[]> inputs = request.inputs();
        if (!model.embeds()) {
            throw new Refusal(Code.INVALID_REQUEST, "This worker's model has no pooling, so it gives no embeddings");
        }
        if (inputs.isEmpty() || inputs.size() > EmbedRequest.MAX_INPUTS) {
            throw new Refusal(Code.INVALID_REQUEST, "A request has 1 to " + EmbedRequest.MAX_INPUTS + " inputs");
        }
        inputs.forEach(this::check);
        var unfinished = new AtomicInteger(inputs.size());
        var tasks = new ArrayList<Task>();
        for (int[] input : inputs) {
            var chain = new TokenChain(model.fingerprint(), null, input);
            tasks.add(new Task.Embed(tasks.size(), chain, request.owner(), unfinished, outbox));
        }
        outbox.send(new EmbedEvent.Admitted());
        engine.submit(scheduler -> tasks.forEach(scheduler::submit));
        return () -> engine.submit(scheduler -> scheduler.cancel(tasks.get(0)));
    }

    private void check(int[] input) {
        if (input.length == 0) {
            throw new Refusal(Code.INVALID_REQUEST, "An input is empty");
        }
        if (input.length > model.contextLimit()) {
            throw new Refusal(
                    Code.TOO_LONG,
                    "%d tokens do not fit a context of %d".formatted(input.length, model.contextLimit()));
        }
        try {
            model.model().vocabulary().requireAll(input);
        } catch (InvalidInputException e) {
            throw new Refusal(Code.INVALID_REQUEST, String.valueOf(e.getMessage()));
        }
    }
}
