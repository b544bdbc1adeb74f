package dev.baton.worker.http;

import dev.baton.protocol.CacheReport;
import dev.baton.protocol.FetchEvent;
import dev.baton.protocol.FetchRequest;
import dev.baton.protocol.Owner;
import dev.baton.protocol.PrefillRequest;
import dev.baton.protocol.Ticket;
import dev.baton.protocol.TokenChain;
import dev.baton.protocol.WorkerApi;
import dev.baton.worker.blocks.Destination;
import dev.baton.worker.fetch.FetchReceiver;
import dev.baton.worker.fetch.FetchSender;
import dev.baton.worker.model.LoadedModel;
import dev.baton.worker.schedule.Outbox;
import java.util.function.Function;
import org.springframework.http.MediaType;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestHeader;
import org.springframework.web.bind.annotation.RestController;
import reactor.core.publisher.Flux;
import reactor.core.scheduler.Schedulers;

/** Tells what the block cache holds, and runs either side of a fetch. Nothing here involves the engine thread. */
@RestController
public final class CacheController {
    private final LoadedModel model;
    private final Tickets tickets;
    private final FetchReceiver receiver;
    private final FetchSender sender;
    private final Function<Ticket, Destination> destinations;
    private final Leases leases;

    public CacheController(
            LoadedModel model,
            Tickets tickets,
            FetchReceiver receiver,
            FetchSender sender,
            Function<Ticket, Destination> destinations,
            Leases leases) {
        this.model = model;
        this.tickets = tickets;
        this.receiver = receiver;
        this.sender = sender;
        this.destinations = destinations;
        this.leases = leases;
    }

    @PostMapping(WorkerApi.CACHE)
    CacheReport report(@RequestBody CacheReport.Cursor cursor) {
        return model.store().cache().reportSince(cursor);
    }

    @PostMapping(path = WorkerApi.FETCH, produces = MediaType.APPLICATION_NDJSON_VALUE)
    Flux<FetchEvent> fetch(
            @RequestHeader(WorkerApi.FRONTEND_HEADER) String frontend, @RequestBody FetchRequest request) {
        return open(frontend, request.owner(), outbox -> {
            var chain = new TokenChain(model.fingerprint(), request.cacheSalt(), request.tokens());
            return receiver.open(chain, tickets::issue, outbox);
        });
    }

    @PostMapping(path = WorkerApi.COPY, produces = MediaType.APPLICATION_NDJSON_VALUE)
    Flux<FetchEvent> copy(
            @RequestHeader(WorkerApi.FRONTEND_HEADER) String frontend, @RequestBody PrefillRequest request) {
        return open(frontend, request.owner(), outbox -> {
            PrefillController.check(model, request);
            var chain = new TokenChain(model.fingerprint(), request.cacheSalt(), request.tokens());
            return sender.start(request.ticket(), chain, destinations.apply(request.ticket()), outbox);
        });
    }

    private Flux<FetchEvent> open(String frontend, Owner owner, Function<Outbox<FetchEvent>, Runnable> start) {
        return leases.<FetchEvent>open(
                        frontend,
                        owner,
                        Leases.Standing.NEW,
                        new FetchEvent.Heartbeat(),
                        FetchEvent.Failed::new,
                        outbox -> start.apply(outbox)::run)
                // Hashing a long prompt is too slow for an event loop.
                .subscribeOn(Schedulers.boundedElastic(), false);
    }
}
