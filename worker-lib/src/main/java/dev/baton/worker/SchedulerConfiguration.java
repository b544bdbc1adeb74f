package dev.baton.worker;

import dev.baton.transfer.channel.ChannelOptions;
import dev.baton.transfer.engine.TransferEngine;
import dev.baton.worker.blocks.BlockIntake;
import dev.baton.worker.blocks.Destinations;
import dev.baton.worker.blocks.Envelope;
import dev.baton.worker.draft.Drafter;
import dev.baton.worker.draft.NgramDrafter;
import dev.baton.worker.fetch.FetchReceiver;
import dev.baton.worker.http.EmbedController;
import dev.baton.worker.http.GenerateController;
import dev.baton.worker.http.Leases;
import dev.baton.worker.http.PrefillController;
import dev.baton.worker.http.Samplers;
import dev.baton.worker.http.Tickets;
import dev.baton.worker.metrics.WorkerMetrics;
import dev.baton.worker.model.Identity;
import dev.baton.worker.model.LoadedModel;
import dev.baton.worker.schedule.BatchPolicy;
import dev.baton.worker.schedule.EngineThread;
import dev.baton.worker.schedule.Scheduler;
import dev.baton.worker.schedule.SchedulerLimits;
import dev.baton.worker.settings.WorkerSettings;
import java.time.Duration;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** The engine thread, with the routes and the block channels that feed it. */
@Configuration(proxyBeanMethods = false)
class SchedulerConfiguration {
    @Bean
    SchedulerLimits schedulerLimits(LoadedModel model, WorkerSettings settings) {
        return new SchedulerLimits(
                model.sizing().chunkTokens(),
                model.sizing().sharedChunkTokens(),
                SchedulerLimits.scoredTokensFor(model.model().info().vocabularySize()),
                settings.engine().maxGap(),
                // Each delivery wakes threads that take a core from the model, and all of its threads then wait.
                model.model().usesGpu()
                        ? Duration.ZERO
                        : settings.engine().maxGap().multipliedBy(2).dividedBy(5),
                settings.worker().queueTimeout(),
                settings.transfer().creditTimeout());
    }

    @Bean
    EngineThread engineThread(
            LoadedModel model,
            BatchPolicy policy,
            SchedulerLimits limits,
            Destinations destinations,
            WorkerSettings settings,
            WorkerMetrics metrics) {
        var scheduler = new Scheduler(
                model.store(),
                model.weightBytes(),
                policy,
                limits,
                settings.engine().speculation() == WorkerSettings.Speculation.NGRAM
                        ? NgramDrafter::new
                        : Drafter.Source.OFF,
                model.cores(),
                destinations::speeds,
                metrics,
                System::nanoTime);
        return new EngineThread(scheduler, settings.worker().stuckTimeout(), System::nanoTime);
    }

    @Bean
    Destinations destinations(
            TransferEngine transfer, ChannelOptions options, Envelope envelope, WorkerMetrics metrics) {
        return new Destinations(transfer, options, envelope, metrics);
    }

    @Bean
    BlockIntake blockIntake(
            TransferEngine transfer,
            ChannelOptions options,
            Envelope envelope,
            FetchReceiver fetches,
            EngineThread engine,
            WorkerMetrics metrics) {
        return new BlockIntake(
                transfer,
                options,
                envelope,
                block -> {
                    if (!fetches.offer(block)) {
                        engine.submit(scheduler -> scheduler.receive(block));
                    }
                },
                metrics);
    }

    @Bean
    Tickets tickets(BlockIntake intake, Identity identity, Envelope envelope) {
        return new Tickets(intake.address(), identity.incarnation(), envelope);
    }

    @Bean
    Samplers samplers(LoadedModel model, EngineThread engine) {
        return new Samplers(model, engine::wake);
    }

    @Bean
    GenerateController generateController(
            LoadedModel model, Tickets tickets, Samplers samplers, Leases leases, EngineThread engine) {
        return new GenerateController(model, tickets, samplers, leases, engine);
    }

    @Bean
    PrefillController prefillController(
            LoadedModel model, Destinations destinations, Leases leases, EngineThread engine) {
        return new PrefillController(model, destinations, leases, engine);
    }

    @Bean
    EmbedController embedController(LoadedModel model, Leases leases, EngineThread engine) {
        return new EmbedController(model, leases, engine);
    }
}
