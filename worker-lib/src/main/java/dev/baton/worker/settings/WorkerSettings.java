package dev.baton.worker.settings;

import static dev.baton.worker.settings.SettingException.require;

import dev.baton.engine.context.ContextOptions;
import dev.baton.engine.context.KvType;
import java.net.InetAddress;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.boot.convert.DurationUnit;
import org.springframework.util.unit.DataSize;

/** A worker's settings. docs/settings.md describes each. */
@ConfigurationProperties("baton")
public record WorkerSettings(
        @DefaultValue("") String model,
        @DefaultValue("") String modelName,
        @DefaultValue("") String clusterToken,
        @DefaultValue Worker worker,
        @DefaultValue Engine engine,
        @DefaultValue Transfer transfer,
        @DefaultValue CacheSettings cache) {

    public WorkerSettings {
        // A token read from a file often ends in a line break, which no HTTP header can carry.
        clusterToken = clusterToken.strip();
        if (!clusterToken.chars().allMatch(c -> c >= ' ' && c <= '~')) {
            throw new SettingException("BATON_CLUSTER_TOKEN must be printable ASCII, as it travels in an HTTP header.");
        }
        require(
                worker.bindAddress().isLoopbackAddress() || !clusterToken.isEmpty(),
                "worker.bind-address",
                worker.bindAddress().getHostAddress(),
                "a worker binds only loopback until BATON_CLUSTER_TOKEN is set; give every service the same one");
    }

    @Override
    public String toString() {
        return "WorkerSettings[without the cluster token]";
    }

    /** Addresses and deadlines. Each service's own application.yaml has its default ports. */
    public record Worker(
            @DefaultValue("") String id,
            @DefaultValue("127.0.0.1") InetAddress bindAddress,
            @DefaultValue("") String advertisedAddress,
            int port,
            int transferPort,
            @DefaultValue("256") int maxRequests,
            @DefaultValue("true") boolean lendCores,

            @DefaultValue("5m") @DurationUnit(ChronoUnit.SECONDS)
            Duration queueTimeout,

            @DefaultValue("15s") @DurationUnit(ChronoUnit.SECONDS)
            Duration leaseTimeout,

            @DefaultValue("60s") @DurationUnit(ChronoUnit.SECONDS)
            Duration readerTimeout,

            @DefaultValue("120s") @DurationUnit(ChronoUnit.SECONDS)
            Duration stuckTimeout,

            @DefaultValue("20s") @DurationUnit(ChronoUnit.SECONDS)
            Duration drainTimeout) {
        public Worker {
            requireWithin("worker.port", port, 0, 65535);
            requireWithin("worker.max-requests", maxRequests, 1, 1 << 20);
            requireTimeout("worker.queue-timeout", queueTimeout);
            requireTimeout("worker.lease-timeout", leaseTimeout);
            requireTimeout("worker.reader-timeout", readerTimeout);
            requireTimeout("worker.stuck-timeout", stuckTimeout);
            if (!drainTimeout.isZero()) {
                requireTimeout("worker.drain-timeout", drainTimeout);
            }
        }
    }

    /** Where drafts come from. */
    public enum Speculation {
        NGRAM,
        OFF
    }

    /** How the model runs. A size of 0 is chosen from the machine and the model. */
    public record Engine(
            int threads,
            int context,
            int kvCapacity,
            @DefaultValue("f16") KvType kvType,
            @DefaultValue("true") boolean flashAttention,
            int maxSequences,
            @DefaultValue("64") int blockTokens,
            int chunkTokens,
            int sharedChunkTokens,
            @DefaultValue("ngram") Speculation speculation,

            @DefaultValue("100ms") @DurationUnit(ChronoUnit.MILLIS)
            Duration maxGap) {
        private static final int MAX_CHUNK_TOKENS = 16384;

        public Engine {
            requireWithin("engine.threads", threads, 0, 512);
            if (kvCapacity != 0) {
                requireWithin("engine.kv-capacity", kvCapacity, 2, ContextOptions.MAX_KV_CAPACITY);
            }
            if (context != 0) {
                requireWithin("engine.context", context, 2, ContextOptions.MAX_KV_CAPACITY);
            }
            require(
                    kvCapacity == 0 || context <= kvCapacity,
                    "engine.context",
                    context,
                    "it must be at most baton.engine.kv-capacity, which is " + kvCapacity);
            requireWithin("engine.max-sequences", maxSequences, 0, ContextOptions.MAX_SEQUENCES);
            requireWithin("engine.block-tokens", blockTokens, 1, 4096);
            requireWithin("engine.chunk-tokens", chunkTokens, 0, MAX_CHUNK_TOKENS);
            requireWithin("engine.shared-chunk-tokens", sharedChunkTokens, 0, MAX_CHUNK_TOKENS);
            requireTimeout("engine.max-gap", maxGap);
        }
    }

    /** How blocks travel. */
    public record Transfer(
            @DefaultValue("auto") String transport,
            @Nullable Boolean xgmiFallback,
            @DefaultValue Rdma rdma,
            boolean gpuStaging,
            int gpuDevice,
            @DefaultValue("8") int slots,
            @DefaultValue("4GB") DataSize maxStateSize,

            @DefaultValue("8s") @DurationUnit(ChronoUnit.SECONDS)
            Duration peerTimeout,

            @DefaultValue("30s") @DurationUnit(ChronoUnit.SECONDS)
            Duration creditTimeout) {
        public Transfer {
            requireWithin("transfer.slots", slots, 1, 1024);
            require(maxStateSize.toBytes() > 0, "transfer.max-state-size", maxStateSize, "it must be above 0");
            requireTimeout("transfer.credit-timeout", creditTimeout);
        }
    }

    /** Which RDMA devices to use, and how. transfer-lib checks the values and holds the defaults. */
    public record Rdma(
            @DefaultValue List<String> devices,
            @DefaultValue("") String devicePort,
            @DefaultValue("") String gidIndex,
            @DefaultValue("") String queuePairs,
            @DefaultValue("") String trafficClass,
            @DefaultValue("") String serviceLevel,
            @DefaultValue("") String readBudget) {
        /** The environment with these in place, as the variables that transfer-lib reads. It takes blank as unset. */
        public Map<String, String> over(Map<String, String> environment) {
            var variables = new HashMap<>(environment);
            variables.put("BATON_TRANSFER_RDMA_DEVICES", String.join(",", devices));
            variables.put("BATON_TRANSFER_RDMA_DEVICE_PORT", devicePort);
            variables.put("BATON_TRANSFER_RDMA_GID_INDEX", gidIndex);
            variables.put("BATON_TRANSFER_RDMA_QUEUE_PAIRS", queuePairs);
            variables.put("BATON_TRANSFER_RDMA_TRAFFIC_CLASS", trafficClass);
            variables.put("BATON_TRANSFER_RDMA_SERVICE_LEVEL", serviceLevel);
            variables.put("BATON_TRANSFER_RDMA_READ_BUDGET", readBudget);
            return variables;
        }
    }

    private static void requireWithin(String setting, int value, int least, int most) {
        require(value >= least && value <= most, setting, value, "it must be from %d to %d".formatted(least, most));
    }

    private static void requireTimeout(String setting, Duration value) {
        require(
                value.toMillis() > 0 && value.compareTo(Duration.ofDays(1)) <= 0,
                setting,
                value,
                "it must be from 1ms to 1d");
    }
}
