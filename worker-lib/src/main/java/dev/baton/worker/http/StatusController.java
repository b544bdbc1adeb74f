package dev.baton.worker.http;

import dev.baton.protocol.ModelCard;
import dev.baton.protocol.WorkerApi;
import dev.baton.protocol.WorkerStatus;
import dev.baton.worker.blocks.Destinations;
import dev.baton.worker.model.Identity;
import dev.baton.worker.model.LoadedModel;
import dev.baton.worker.schedule.EngineThread;
import dev.baton.worker.schedule.Scheduler;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RequestHeader;
import org.springframework.web.bind.annotation.RestController;

/** What the worker is and how it fares. Nothing here waits for the engine thread. */
@RestController
public final class StatusController {
    private final Identity identity;
    private final LoadedModel model;
    private final EngineThread engine;
    private final Leases leases;
    private final Destinations destinations;
    private final List<String> transports;
    private final int shortPromptTokens;

    public StatusController(
            Identity identity,
            LoadedModel model,
            EngineThread engine,
            Leases leases,
            Destinations destinations,
            List<String> transports,
            int shortPromptTokens) {
        this.identity = identity;
        this.model = model;
        this.engine = engine;
        this.leases = leases;
        this.destinations = destinations;
        this.transports = transports;
        this.shortPromptTokens = shortPromptTokens;
    }

    @GetMapping(WorkerApi.STATUS)
    WorkerStatus status(@RequestHeader(name = WorkerApi.FRONTEND_HEADER, required = false) @Nullable String frontend) {
        if (frontend != null) {
            leases.renew(frontend);
        }
        Scheduler.Usage usage = engine.usage();
        return new WorkerStatus(
                identity.id(),
                identity.incarnation(),
                identity.role(),
                ProcessHandle.current().pid(),
                leases.state(),
                model.name(),
                model.fingerprint(),
                transports,
                model.contextLimit(),
                model.store().context().kvBytesPerToken(),
                model.store().cache().status(),
                shortPromptTokens,
                model.cores().pool(),
                engine.load(),
                new WorkerStatus.Activity(
                        model.cores().ownShare(), usage.threads(), usage.promptTokens(), destinations.transports()));
    }

    @GetMapping(WorkerApi.MODEL)
    ModelCard card() {
        return model.card();
    }

    @GetMapping("/health")
    ResponseEntity<Map<String, String>> health() {
        WorkerStatus.State state = leases.state();
        return ResponseEntity.status(state == WorkerStatus.State.READY ? HttpStatus.OK : HttpStatus.SERVICE_UNAVAILABLE)
                .body(Map.of("status", state.label()));
    }
}
