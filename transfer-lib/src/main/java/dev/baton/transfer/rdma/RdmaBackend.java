package dev.baton.transfer.rdma;

import dev.baton.transfer.TransferConfig;
import dev.baton.transfer.TransferException;
import dev.baton.transfer.TransferException.Kind;
import dev.baton.transfer.Transport;
import dev.baton.transfer.rdma.binding.DmaBufExporter;
import dev.baton.transfer.rdma.binding.NativeVerbs;
import dev.baton.transfer.rdma.binding.Verbs;
import dev.baton.transfer.rdma.binding.VerbsException;
import dev.baton.transfer.spi.Backend;
import dev.baton.transfer.spi.BackendContext;
import dev.baton.transfer.spi.Inbound;
import dev.baton.transfer.spi.Link;
import dev.baton.transfer.spi.Memory;
import dev.baton.transfer.spi.PeerInfo;
import dev.baton.transfer.spi.Registration;
import dev.baton.transfer.spi.Route;
import java.util.ArrayList;
import java.util.List;

/** One-sided READ and WRITE over reliable-connected queue pairs, on InfiniBand and RoCE. */
public final class RdmaBackend implements Backend {
    private final TransferConfig config;
    private final ReadBudget budget;
    private final DmaBufExporter exporter;
    private final Nics nics;
    private final CompletionThread completions;

    RdmaBackend(TransferConfig config, Verbs verbs, ReadBudget budget, DmaBufExporter exporter) {
        this.config = config;
        this.budget = budget;
        this.exporter = exporter;
        nics = new Nics(verbs, config);
        try {
            completions = new CompletionThread(nics.all());
        } catch (VerbsException e) {
            nics.close();
            throw new TransferException(Kind.UNAVAILABLE, "Cannot wait for RDMA completions: " + e.getMessage(), "", e);
        }
    }

    public static Backend open(BackendContext context) {
        return new RdmaBackend(
                context.config(), NativeVerbs.load(), ReadBudget.OF_PROCESS, DmaBufExporter.ofInstalledDrivers());
    }

    @Override
    public List<String> describe() {
        return nics.describe();
    }

    /** Whether the driver takes GPU memory shows only on registering it. */
    @Override
    public boolean canHandle(Route route) {
        return route.peer().offers(Transport.RDMA);
    }

    @Override
    public Registration register(Memory memory) {
        return new RdmaRegistration(memory, nics.all(), exporter);
    }

    /** Lanes go round the ports, so that every port has one before any has two. */
    @Override
    public Link connect(PeerInfo peer) {
        List<Rail> rails = nics.rails();
        int count = Math.min(Endpoint.MAX_LANES, rails.size() * config.rdmaQueuePairs());
        var lanes = new ArrayList<Lane>();
        for (int i = 0; i < count; i++) {
            Rail rail = rails.get(i % rails.size());
            try {
                lanes.add(new Lane(rail, completions));
            } catch (VerbsException e) {
                lanes.forEach(Lane::close);
                throw Failures.pinning("Cannot make a queue pair on " + rail.name(), e);
            }
        }
        return new RdmaLink(lanes, config.peerTimeout());
    }

    @Override
    public Inbound accept(PeerInfo peer, byte[] offer) {
        return new RdmaInbound(Endpoint.decode(offer), nics.rails(), budget, config.peerTimeout());
    }

    @Override
    public void close() {
        completions.close();
        nics.close();
    }
}
