package dev.baton.transfer.rdma;

import dev.baton.transfer.rdma.binding.Gid;
import dev.baton.transfer.rdma.binding.Verbs.Port;

/** An active port and its chosen address, as they were a moment ago. */
record Rail(Nic nic, Port port, Gid gid) {
    String name() {
        return nic.name + " port " + port.number();
    }

    String describe() {
        String fabric = switch (gid.type()) {
            case INFINIBAND -> "InfiniBand, LID " + port.lid();
            case ROCE_V1 -> "RoCE v1";
            case ROCE_V2 -> "RoCE v2";
        };
        return "%s: %s, GID %d (%s), MTU %d, max_msg_sz %d, traffic class %d, service level %d"
                .formatted(
                        name(),
                        fabric,
                        gid.index(),
                        gid.address(),
                        port.mtu(),
                        port.maxMessage(),
                        nic.priority.trafficClass(),
                        nic.priority.serviceLevel());
    }
}
