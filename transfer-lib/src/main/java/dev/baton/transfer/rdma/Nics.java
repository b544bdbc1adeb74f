package dev.baton.transfer.rdma;

import dev.baton.transfer.TransferConfig;
import dev.baton.transfer.TransferException;
import dev.baton.transfer.TransferException.Kind;
import dev.baton.transfer.binding.HostMemory;
import dev.baton.transfer.rdma.binding.Verbs;
import dev.baton.transfer.rdma.binding.Verbs.Device;
import dev.baton.transfer.rdma.binding.Verbs.Port;
import dev.baton.transfer.rdma.binding.VerbsException;
import dev.baton.transfer.spi.Allocation;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/** The devices that pass the filters and had an active port at start-up. */
final class Nics implements AutoCloseable {
    private static final int TRIAL_BYTES = 4096;
    private static final String ADD_DEVICE =
            "Load the NIC's driver and install its verbs provider; a container also needs /dev/infiniband.";

    private final TransferConfig config;
    private final List<Nic> open = new ArrayList<>();
    private final List<TransferException> passedOver = new ArrayList<>();

    /** Throws if no port can be used, with the reason for each. */
    Nics(Verbs verbs, TransferConfig config) {
        this.config = config;
        for (Device device : wanted(devices(verbs), config.rdmaDevices())) {
            try {
                add(verbs, device);
            } catch (VerbsException e) {
                passedOver.add(Failures.pinning(device.name() + " cannot be used", e));
            }
        }
        if (open.isEmpty()) {
            throw noPort(Kind.UNAVAILABLE, passedOver);
        }
    }

    List<Nic> all() {
        return open;
    }

    /** Asks the devices each time, since ports go down and addresses move. Throws if none is usable now. */
    List<Rail> rails() {
        var problems = new ArrayList<TransferException>();
        List<Rail> rails =
                open.stream().flatMap(nic -> rails(nic, problems::add).stream()).toList();
        if (rails.isEmpty()) {
            throw noPort(Kind.LINK_FAILED, problems);
        }
        return rails;
    }

    List<String> describe() {
        var lines = new ArrayList<String>();
        for (Nic nic : open) {
            lines.add(nic.describe());
            rails(nic, problem -> lines.add(problem.reason())).forEach(rail -> lines.add(rail.describe()));
        }
        passedOver.forEach(problem -> lines.add(problem.reason()));
        return lines;
    }

    @Override
    public void close() {
        open.forEach(Nic::close);
    }

    /** A filter lists the devices to use or, after a leading ^, those to leave out. */
    static List<Device> wanted(List<Device> devices, List<String> filter) {
        boolean exclude = filter.isEmpty() || filter.get(0).startsWith("^");
        List<String> names = filter.stream().map(name -> name.replace("^", "")).toList();
        List<Device> wanted = devices.stream()
                .filter(device -> names.contains(device.name()) != exclude)
                .sorted(Comparator.comparing(Device::name))
                .toList();
        if (wanted.isEmpty()) {
            throw new TransferException(
                    Kind.UNAVAILABLE,
                    "No RDMA device passes the filter '" + String.join(",", filter) + "'; there are "
                            + devices.stream().map(Device::name).sorted().collect(Collectors.joining(", ")),
                    "Correct BATON_TRANSFER_RDMA_DEVICES or MORI_RDMA_DEVICES.");
        }
        return wanted;
    }

    private static List<Device> devices(Verbs verbs) {
        String reason = "No RDMA device was found";
        try {
            List<Device> devices = verbs.devices();
            if (!devices.isEmpty()) {
                return devices;
            }
        } catch (VerbsException e) {
            reason += ": " + (e.errno() == VerbsException.ENOSYS ? "the kernel has no RDMA support" : e.getMessage());
        }
        throw new TransferException(Kind.UNAVAILABLE, reason, ADD_DEVICE);
    }

    private void add(Verbs verbs, Device device) {
        if (!device.reliableConnections()) {
            passedOver.add(problem(
                    device.name() + " is neither InfiniBand nor RoCE", "Use ucx on AWS EFA, and tcp on iWARP."));
            return;
        }
        var nic = new Nic(verbs, device.name(), open.size(), config);
        try {
            var problems = new ArrayList<TransferException>();
            if (rails(nic, problems::add).isEmpty()) {
                passedOver.addAll(problems);
                return;
            }
            // What would fail at the first transfer should fail at start-up.
            try (Allocation page = HostMemory.allocate(TRIAL_BYTES)) {
                verbs.deregister(
                        verbs.register(nic.domain, page.address(), TRIAL_BYTES).handle());
            }
            verbs.destroyQueuePair(verbs.createQueuePair(nic.domain, nic.idleQueue, nic.sendDepth()));
            open.add(nic);
        } finally {
            if (!open.contains(nic)) {
                nic.close();
            }
        }
    }

    private List<Rail> rails(Nic nic, Consumer<TransferException> problems) {
        int first = config.rdmaDevicePort().orElse(1);
        int last = config.rdmaDevicePort().orElse(nic.limits.ports());
        if (last > nic.limits.ports()) {
            problems.accept(problem(nic.name + " has no port " + last, "Correct BATON_TRANSFER_RDMA_DEVICE_PORT."));
            return List.of();
        }
        var rails = new ArrayList<Rail>();
        for (int number = first; number <= last; number++) {
            try {
                rails.add(rail(nic, number));
            } catch (TransferException e) {
                problems.accept(e);
            } catch (VerbsException e) {
                problems.accept(problem(nic.name + " port " + number + ": " + e.getMessage(), ""));
            }
        }
        return rails;
    }

    private Rail rail(Nic nic, int number) {
        String name = nic.name + " port " + number;
        Port port = nic.verbs.queryPort(nic.context, number);
        if (!port.active()) {
            throw problem(name + " is down", "Bring the link up; InfiniBand also needs a subnet manager.");
        }
        return GidChoice.choose(
                        nic.verbs.queryGids(nic.context, number), config.rdmaGidIndex(), GidChoice.ownAddresses())
                .map(gid -> new Rail(nic, port, gid))
                .orElseThrow(() -> config.rdmaGidIndex().isPresent()
                        ? problem(
                                name + " has no GID " + config.rdmaGidIndex().getAsInt(),
                                "Correct BATON_TRANSFER_RDMA_GID_INDEX, or unset it.")
                        : problem(name + " has no GID", "Give its network interface an IP address."));
    }

    private static TransferException problem(String reason, String remedy) {
        return new TransferException(Kind.UNAVAILABLE, reason, remedy);
    }

    private static TransferException noPort(Kind kind, List<TransferException> problems) {
        Set<String> remedies = new LinkedHashSet<>();
        problems.forEach(problem -> remedies.add(problem.remedy()));
        return new TransferException(
                kind,
                "No RDMA port is usable: "
                        + problems.stream().map(TransferException::reason).collect(Collectors.joining("; ")),
                String.join(" ", remedies).strip());
    }
}
