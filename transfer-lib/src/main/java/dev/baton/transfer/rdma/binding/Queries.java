package dev.baton.transfer.rdma.binding;

import dev.baton.transfer.rdma.binding.Verbs.Limits;
import dev.baton.transfer.rdma.binding.Verbs.Port;
import java.util.ArrayList;
import java.util.List;

/** Reads what a device reports of itself. */
final class Queries {
    private Queries() {}

    static Limits limits(long context) {
        try (var device = new Struct(Abi.SIZEOF_IBV_DEVICE_ATTR)) {
            NativeVerbs.check("ibv_query_device", Ibverbs.ibv_query_device(context, device.address()));
            long maxMrSize = device.get(0, Field.LIMITS_MAX_MR_SIZE);
            return new Limits(
                    device.getInt(Field.LIMITS_PHYS_PORT_CNT),
                    maxMrSize < 0 ? Long.MAX_VALUE : maxMrSize, // unsigned, and often all ones
                    device.getInt(Field.LIMITS_MAX_MR),
                    device.getInt(Field.LIMITS_MAX_QP),
                    device.getInt(Field.LIMITS_MAX_QP_WR),
                    device.getInt(Field.LIMITS_MAX_CQE),
                    device.getInt(Field.LIMITS_MAX_RES_RD_ATOM),
                    device.getInt(Field.LIMITS_MAX_QP_RD_ATOM),
                    device.getInt(Field.LIMITS_MAX_QP_INIT_RD_ATOM));
        }
    }

    static Port port(long context, int number) {
        try (var port = new Struct(Abi.SIZEOF_IBV_PORT_ATTR)) {
            queryPort(context, number, port);
            return new Port(
                    number,
                    port.getInt(Field.PORT_STATE) == Abi.IBV_PORT_ACTIVE,
                    256 << (port.getInt(Field.PORT_ACTIVE_MTU) - Abi.IBV_MTU_256),
                    port.get(0, Field.PORT_MAX_MSG_SZ),
                    port.getInt(Field.PORT_LID),
                    port.getInt(Field.PORT_LINK_LAYER) == Abi.IBV_LINK_LAYER_ETHERNET
                            || (port.getInt(Field.PORT_FLAGS) & Abi.IBV_QPF_GRH_REQUIRED) != 0);
        }
    }

    static List<Gid> gids(long context, int port) {
        int capacity = Math.max(1, gidCapacity(context));
        int size = Abi.SIZEOF_IBV_GID_ENTRY;
        try (var table = new Struct(capacity * size)) {
            long count = Ibverbs._ibv_query_gid_table(context, table.address(), capacity, 0, size);
            if (count < 0) {
                throw new VerbsException("ibv_query_gid_table", (int) -count);
            }
            var gids = new ArrayList<Gid>();
            for (int at = 0; at < count * size; at += size) {
                if (table.get(at, Field.GID_PORT_NUM) == port) {
                    gids.add(new Gid(
                            (int) table.get(at, Field.GID_INDEX),
                            gidType((int) table.get(at, Field.GID_TYPE)),
                            Long.reverseBytes(table.get(at, Field.GID_SUBNET_PREFIX)),
                            Long.reverseBytes(table.get(at, Field.GID_INTERFACE_ID))));
                }
            }
            return gids;
        }
    }

    static List<String> events(long context) {
        var news = new ArrayList<String>();
        try (var event = new Struct(Abi.SIZEOF_IBV_ASYNC_EVENT)) {
            while (Ibverbs.ibv_get_async_event(context, event.address()) == 0) {
                Ibverbs.ibv_ack_async_event(event.address());
                int port = event.getInt(Field.EVENT_PORT_NUM);
                switch (event.getInt(Field.EVENT_TYPE)) {
                    case Abi.IBV_EVENT_PORT_ACTIVE -> news.add("port " + port + " is up");
                    case Abi.IBV_EVENT_PORT_ERR -> news.add("port " + port + " is down");
                    case Abi.IBV_EVENT_DEVICE_FATAL -> news.add("the device has failed");
                    default -> {} // A queue pair's trouble reaches its initiator as a failed completion.
                }
            }
        }
        return news;
    }

    /** The table is read for all ports at once. */
    private static int gidCapacity(long context) {
        int capacity = 0;
        for (int number = limits(context).ports(); number > 0; number--) {
            try (var port = new Struct(Abi.SIZEOF_IBV_PORT_ATTR)) {
                queryPort(context, number, port);
                capacity += port.getInt(Field.PORT_GID_TBL_LEN);
            }
        }
        return capacity;
    }

    private static void queryPort(long context, int number, Struct zeroed) {
        NativeVerbs.check("ibv_query_port", Ibverbs.ibv_query_port(context, (byte) number, zeroed.address()));
    }

    private static Gid.Type gidType(int type) {
        return switch (type) {
            case Abi.IBV_GID_TYPE_ROCE_V1 -> Gid.Type.ROCE_V1;
            case Abi.IBV_GID_TYPE_ROCE_V2 -> Gid.Type.ROCE_V2;
            default -> Gid.Type.INFINIBAND;
        };
    }
}
