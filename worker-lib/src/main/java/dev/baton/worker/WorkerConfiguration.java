package dev.baton.worker;

import dev.baton.protocol.Role;
import dev.baton.protocol.WorkerStatus;
import dev.baton.transfer.TransferConfig;
import dev.baton.transfer.channel.ChannelOptions;
import dev.baton.transfer.engine.TransferEngine;
import dev.baton.worker.blocks.Destinations;
import dev.baton.worker.blocks.Envelope;
import dev.baton.worker.cache.CacheFaults;
import dev.baton.worker.http.CallTracing;
import dev.baton.worker.http.ClusterGuard;
import dev.baton.worker.http.LeaseKeeper;
import dev.baton.worker.http.Leases;
import dev.baton.worker.http.StatusController;
import dev.baton.worker.http.TokenizerController;
import dev.baton.worker.metrics.WorkerMetrics;
import dev.baton.worker.model.Identity;
import dev.baton.worker.model.LoadedModel;
import dev.baton.worker.schedule.BatchPolicy;
import dev.baton.worker.schedule.EngineThread;
import dev.baton.worker.schedule.SchedulerLimits;
import dev.baton.worker.settings.ModelSettings;
import dev.baton.worker.settings.WorkerSettings;
import dev.baton.worker.sizing.Neighbours;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.Map;
import java.util.function.ToIntFunction;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.boot.web.server.ConfigurableWebServerFactory;
import org.springframework.boot.web.server.WebServerFactoryCustomizer;
import org.springframework.boot.web.server.context.WebServerInitializedEvent;
import org.springframework.context.ApplicationListener;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.DependsOn;
import org.springframework.context.annotation.Import;

/** A worker. A service adds its {@link Role} and its {@link BatchPolicy}. */
@Configuration(proxyBeanMethods = false)
@Import({SchedulerConfiguration.class, CacheConfiguration.class, EncryptionConfiguration.class})
@EnableConfigurationProperties({WorkerSettings.class, ModelSettings.class})
public class WorkerConfiguration {
    private static final Logger log = LoggerFactory.getLogger(WorkerConfiguration.class);

    @Bean
    Identity identity(Role role, WorkerSettings settings) {
        return Identity.create(role, settings.worker().id());
    }

    /** Before the model, so that a transport that cannot work is reported before a long load. */
    @Bean
    TransferEngine transferEngine(WorkerSettings settings, MeterRegistry meters) {
        TransferConfig.Builder config = TransferConfig.builder()
                .transport(settings.transfer().transport())
                .environment(settings.transfer().rdma().over(System.getenv()))
                .token(settings.clusterToken())
                .bindAddress(settings.worker().bindAddress().getHostAddress())
                .advertisedAddress(settings.worker().advertisedAddress())
                .port(settings.worker().transferPort())
                .peerTimeout(settings.transfer().peerTimeout())
                .gpuDevice(settings.transfer().gpuDevice())
                .meters(meters);
        Boolean xgmiFallback = settings.transfer().xgmiFallback();
        if (xgmiFallback != null) {
            config.xgmiFallback(xgmiFallback);
        }
        return TransferEngine.open(config.build());
    }

    @Bean
    @DependsOn("transferEngine")
    LoadedModel loadedModel(
            WorkerSettings settings, ModelSettings modelSettings, Neighbours neighbours, MeterRegistry meters) {
        return LoadedModel.load(settings, modelSettings.options(), neighbours, new CacheFaults(meters));
    }

    /** Metal aborts a process that exits with its buffers still allocated. Freeing them under a batch would crash. */
    @Bean
    DisposableBean freeModelOnExit(LoadedModel model, EngineThread engine) {
        return () -> {
            if (engine.stop()) {
                model.free();
                log.info("The model is unloaded");
            } else {
                log.warn("Exiting with the model loaded, since a batch is still running");
            }
        };
    }

    /** A slot holds one block. */
    @Bean
    ChannelOptions channelOptions(WorkerSettings settings, LoadedModel model, Envelope envelope) {
        WorkerSettings.Transfer transfer = settings.transfer();
        long largest = model.store().cache().layout().carriesState()
                ? transfer.maxStateSize().toBytes()
                : model.blockBytes();
        return ChannelOptions.defaults()
                .withSlots(envelope.wireBytes(model.blockBytes()), transfer.slots())
                .withMaxBlockBytes(envelope.wireBytes(largest))
                .withGpuStaging(transfer.gpuStaging())
                .withGpuDevice(transfer.gpuDevice());
    }

    @Bean
    WorkerMetrics workerMetrics(MeterRegistry meters) {
        return new WorkerMetrics(meters);
    }

    @Bean
    SmartInitializingSingleton loadGauges(EngineThread engine, MeterRegistry meters) {
        Map<String, ToIntFunction<WorkerStatus.Load>> gauges = Map.of(
                "baton.kv.tokens.in.use", WorkerStatus.Load::kvTokensInUse,
                "baton.kv.tokens.capacity", WorkerStatus.Load::kvTokensCapacity,
                "baton.requests.running", WorkerStatus.Load::running,
                "baton.requests.waiting", WorkerStatus.Load::waiting,
                "baton.prompt.tokens.pending", WorkerStatus.Load::pendingPromptTokens);
        return () -> gauges.forEach((name, figure) ->
                Gauge.builder(name, () -> figure.applyAsInt(engine.load())).register(meters));
    }

    @Bean
    Leases leases(WorkerSettings settings, EngineThread engine) {
        WorkerSettings.Worker worker = settings.worker();
        return new Leases(
                worker.maxRequests(), worker.leaseTimeout(), worker.readerTimeout(), engine::isStuck, System::nanoTime);
    }

    @Bean
    LeaseKeeper leaseKeeper(Leases leases, EngineThread engine, WorkerSettings settings) {
        return new LeaseKeeper(leases, engine, settings.worker().drainTimeout());
    }

    /** Part of both probes. */
    @Bean
    HealthIndicator engineHealthIndicator(EngineThread engine) {
        return () -> (engine.isStuck() ? Health.down() : Health.up()).build();
    }

    @Bean
    ClusterGuard clusterGuard(WorkerSettings settings, Identity identity) {
        return new ClusterGuard(settings.clusterToken(), identity.incarnation());
    }

    @Bean
    CallTracing callTracing() {
        return new CallTracing();
    }

    @Bean
    StatusController statusController(
            Identity identity,
            LoadedModel model,
            EngineThread engine,
            Leases leases,
            Destinations destinations,
            TransferEngine transfer,
            SchedulerLimits limits) {
        return new StatusController(
                identity,
                model,
                engine,
                leases,
                destinations,
                transfer.transports().stream().map(Object::toString).toList(),
                limits.shortPromptTokens());
    }

    @Bean
    TokenizerController tokenizerController(LoadedModel model) {
        return new TokenizerController(model.model().tokenizer());
    }

    /** Overrides {@code server.*}, which in a shared environment is meant for the frontend and must not open a worker. */
    @Bean
    WebServerFactoryCustomizer<ConfigurableWebServerFactory> workerAddress(WorkerSettings settings) {
        return server -> {
            server.setAddress(settings.worker().bindAddress());
            server.setPort(settings.worker().port());
        };
    }

    @Bean
    ApplicationListener<WebServerInitializedEvent> announcement(
            Identity identity, LoadedModel model, WorkerSettings settings) {
        return event -> log.info(
                "{} is ready on {} port {}: {}, up to {} tokens a request",
                identity.id(),
                settings.worker().bindAddress().getHostAddress(),
                event.getWebServer().getPort(),
                model.name(),
                model.contextLimit());
    }
}
