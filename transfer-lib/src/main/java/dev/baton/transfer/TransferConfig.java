package dev.baton.transfer;

import dev.baton.transfer.TransferException.Kind;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Metrics;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/** An engine's settings, from a transport string, the builder and the environment. The builder wins. */
public final class TransferConfig {
    /** Advertised in place of a real port by an engine that was asked for RDMA and fell back to XGMI. */
    public static final int RDMA_SENTINEL_PORT = 1;

    private static final String AUTO = "auto";
    private static final List<Transport> AUTO_ORDER =
            List.of(Transport.XGMI, Transport.CUDA_IPC, Transport.SHM, Transport.RDMA, Transport.TCP);

    private final Map<String, String> environment;
    private final boolean auto;
    private final List<Transport> transports;
    private final boolean xgmiFallback;
    private final List<String> rdmaDevices;
    private final OptionalInt rdmaDevicePort;
    private final OptionalInt rdmaGidIndex;
    private final int rdmaQueuePairs;
    private final int rdmaTrafficClass;
    private final int rdmaServiceLevel;
    private final OptionalInt rdmaReadBudget;
    private final int gpuDevice;
    private final String token;
    private final String bindAddress;
    private final String advertisedAddress;
    private final int port;
    private final Duration peerTimeout;
    private final Duration restPeriod;
    private final MeterRegistry meters;

    private TransferConfig(Builder builder) {
        environment = builder.environment;
        String choice = choice(builder.transport);
        auto = choice.equals(AUTO);
        transports = auto ? AUTO_ORDER : parseList(choice);
        xgmiFallback = builder.xgmiFallback != null ? builder.xgmiFallback : xgmiFallbackFromEnvironment();
        rdmaDevices = split(variable("BATON_TRANSFER_RDMA_DEVICES")
                .or(() -> variable("MORI_RDMA_DEVICES"))
                .orElse(""));
        rdmaDevicePort = numberVariable("BATON_TRANSFER_RDMA_DEVICE_PORT", 1, 255);
        rdmaGidIndex = numberVariable("BATON_TRANSFER_RDMA_GID_INDEX", 0, 255);
        rdmaQueuePairs =
                numberVariable("BATON_TRANSFER_RDMA_QUEUE_PAIRS", 1, 16).orElse(2);
        rdmaTrafficClass =
                numberVariable("BATON_TRANSFER_RDMA_TRAFFIC_CLASS", 0, 255).orElse(0);
        rdmaServiceLevel =
                numberVariable("BATON_TRANSFER_RDMA_SERVICE_LEVEL", 0, 15).orElse(0);
        rdmaReadBudget = numberVariable("BATON_TRANSFER_RDMA_READ_BUDGET", 0, 1 << 24);
        gpuDevice = builder.gpuDevice;
        token = builder.token;
        bindAddress = builder.bindAddress;
        advertisedAddress = builder.advertisedAddress;
        port = checkedPort(builder.port);
        peerTimeout = positive("peer timeout", builder.peerTimeout);
        restPeriod = positive("rest period", builder.restPeriod);
        meters = builder.meters;
    }

    public static Builder builder() {
        return new Builder();
    }

    /** Whether backends that cannot open are passed over. Named ones must all open. */
    public boolean auto() {
        return auto;
    }

    /** In order of preference. */
    public List<Transport> transports() {
        return transports;
    }

    public boolean xgmiFallback() {
        return xgmiFallback;
    }

    /** The entries of {@code BATON_TRANSFER_RDMA_DEVICES} or {@code MORI_RDMA_DEVICES}; empty for every device. */
    public List<String> rdmaDevices() {
        return rdmaDevices;
    }

    /** {@code BATON_TRANSFER_RDMA_DEVICE_PORT}: the one physical port to use on each NIC. */
    public OptionalInt rdmaDevicePort() {
        return rdmaDevicePort;
    }

    /** {@code BATON_TRANSFER_RDMA_GID_INDEX}: overrides the choice of GID. */
    public OptionalInt rdmaGidIndex() {
        return rdmaGidIndex;
    }

    /** {@code BATON_TRANSFER_RDMA_QUEUE_PAIRS}: how many go to each peer from each port. */
    public int rdmaQueuePairs() {
        return rdmaQueuePairs;
    }

    /** {@code BATON_TRANSFER_RDMA_TRAFFIC_CLASS}: on RoCE v2, the IP header's DSCP and ECN bits. */
    public int rdmaTrafficClass() {
        return rdmaTrafficClass;
    }

    /** {@code BATON_TRANSFER_RDMA_SERVICE_LEVEL}: on RoCE, the Ethernet priority. */
    public int rdmaServiceLevel() {
        return rdmaServiceLevel;
    }

    /** {@code BATON_TRANSFER_RDMA_READ_BUDGET}: stands in for every device's {@code max_res_rd_atom}. */
    public OptionalInt rdmaReadBudget() {
        return rdmaReadBudget;
    }

    public int gpuDevice() {
        return gpuDevice;
    }

    /** Empty when there is none. */
    public String token() {
        return token;
    }

    public String bindAddress() {
        return bindAddress;
    }

    /** Empty to advertise the bind address, or this host's own address when that is a wildcard. */
    public String advertisedAddress() {
        return advertisedAddress;
    }

    public int port() {
        return port;
    }

    public Duration peerTimeout() {
        return peerTimeout;
    }

    public Duration restPeriod() {
        return restPeriod;
    }

    public MeterRegistry meters() {
        return meters;
    }

    /** A variable of the environment that this was built with; blank counts as unset. */
    public Optional<String> variable(String name) {
        return Optional.ofNullable(environment.get(name)).map(String::strip).filter(value -> !value.isEmpty());
    }

    private String choice(String transport) {
        String named = transport.strip().toLowerCase(Locale.ROOT);
        if (!named.isEmpty() && !named.equals(AUTO)) {
            return named;
        }
        Optional<String> nixl = variable("NIXL_BACKEND");
        if (nixl.isPresent() && !nixl.get().equalsIgnoreCase("UCX")) {
            throw invalid("NIXL_BACKEND=" + nixl.get() + " is not supported", "Set it to UCX, or unset it.");
        }
        return nixl.isPresent() ? Transport.UCX.toString() : AUTO;
    }

    private static List<Transport> parseList(String list) {
        var transports = new ArrayList<Transport>();
        for (String name : list.split(",", -1)) {
            Transport transport = Arrays.stream(Transport.values())
                    .filter(candidate -> candidate.toString().equals(name.strip()))
                    .findFirst()
                    .orElseThrow(() -> invalid(
                            "'" + name.strip() + "' in '" + list + "' is not a transport",
                            "Use auto alone, or one or more of rdma, xgmi, cuda-ipc, ucx, shm and tcp, with commas."));
            if (transports.contains(transport)) {
                throw invalid("'" + list + "' names " + transport + " twice", "Name each transport once.");
            }
            transports.add(transport);
        }
        return List.copyOf(transports);
    }

    private static List<String> split(String list) {
        return Arrays.stream(list.split(","))
                .map(String::strip)
                .filter(entry -> !entry.isEmpty())
                .toList();
    }

    private boolean xgmiFallbackFromEnvironment() {
        return flag("BATON_TRANSFER_XGMI_FALLBACK")
                .or(() -> flag("MORI_DISABLE_AUTO_XGMI").map(disabled -> !disabled))
                .orElse(false);
    }

    private Optional<Boolean> flag(String name) {
        return variable(name).map(value -> switch (value.toLowerCase(Locale.ROOT)) {
            case "1", "true", "on", "yes" -> true;
            case "0", "false", "off", "no" -> false;
            default -> throw invalid(name + "=" + value + " is neither on nor off", "Set it to 1 or 0.");
        });
    }

    private OptionalInt numberVariable(String name, int least, int most) {
        String value = variable(name).orElse("");
        if (value.isEmpty()) {
            return OptionalInt.empty();
        }
        int number = value.matches("[0-9]{1,9}") ? Integer.parseInt(value) : -1;
        if (number < least || number > most) {
            throw invalid(name + "=" + value + " is out of range", "Use a number from " + least + " to " + most + ".");
        }
        return OptionalInt.of(number);
    }

    private static int checkedPort(int port) {
        String remedy = "Use a port from 2 to 65535, or 0 for any free one.";
        if (port == RDMA_SENTINEL_PORT) {
            throw invalid("Transfer port 1 is reserved: it tells peers that RDMA fell back to XGMI", remedy);
        }
        if (port < 0 || port > 65535) {
            throw invalid("Transfer port " + port + " is out of range", remedy);
        }
        return port;
    }

    private static Duration positive(String name, Duration value) {
        if (value.compareTo(Duration.ofMillis(1)) < 0 || value.compareTo(Duration.ofDays(1)) > 0) {
            throw invalid("The " + name + " of " + value + " is out of range", "Use 1 ms to 1 day.");
        }
        return value;
    }

    private static TransferException invalid(String reason, String remedy) {
        return new TransferException(Kind.INVALID_CONFIG, reason, remedy);
    }

    /** Every setting has a default that works on one machine. */
    public static final class Builder {
        private Map<String, String> environment = System.getenv();
        private String transport = AUTO;
        private @Nullable Boolean xgmiFallback;
        private int gpuDevice;
        private String token = "";
        private String bindAddress = "127.0.0.1";
        private String advertisedAddress = "";
        private int port;
        private Duration peerTimeout = Duration.ofSeconds(8);
        private Duration restPeriod = Duration.ofSeconds(10);
        private MeterRegistry meters = Metrics.globalRegistry;

        private Builder() {}

        /** {@code auto}, one transport's name, or several in order of preference, such as {@code rdma,tcp}. */
        public Builder transport(String transport) {
            this.transport = transport;
            return this;
        }

        /** Read in place of the process's environment. */
        public Builder environment(Map<String, String> environment) {
            this.environment = Map.copyOf(environment);
            return this;
        }

        /**
         * Lets {@code rdma} use XGMI on a host without RDMA. When not called, {@code BATON_TRANSFER_XGMI_FALLBACK=true}
         * or {@code MORI_DISABLE_AUTO_XGMI=0} opts in.
         */
        public Builder xgmiFallback(boolean allowed) {
            this.xgmiFallback = allowed;
            return this;
        }

        /** The ordinal of the GPU on which a peer-copy backend opens, which costs a runtime context there. */
        public Builder gpuDevice(int ordinal) {
            this.gpuDevice = ordinal;
            return this;
        }

        /** The secret that both sides must share. Needed to bind any address but loopback. */
        public Builder token(String token) {
            this.token = token;
            return this;
        }

        public Builder bindAddress(String host) {
            this.bindAddress = host;
            return this;
        }

        /** The DNS name, IPv4 or IPv6 address at which peers reach this engine. */
        public Builder advertisedAddress(String host) {
            this.advertisedAddress = host;
            return this;
        }

        /** 0, the default, takes any free port. */
        public Builder port(int port) {
            this.port = port;
            return this;
        }

        /** How long a peer may be silent, or a link stand still, before it counts as lost. */
        public Builder peerTimeout(Duration timeout) {
            this.peerTimeout = timeout;
            return this;
        }

        /** How long a backend that failed for a peer is passed over before it is probed again. */
        public Builder restPeriod(Duration period) {
            this.restPeriod = period;
            return this;
        }

        public Builder meters(MeterRegistry meters) {
            this.meters = meters;
            return this;
        }

        /** Throws a {@link TransferException} that names the first setting that cannot work. */
        public TransferConfig build() {
            return new TransferConfig(this);
        }
    }
}
