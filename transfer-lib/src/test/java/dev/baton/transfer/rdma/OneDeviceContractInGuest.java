package dev.baton.transfer.rdma;

import dev.baton.transfer.Transport;
import dev.baton.transfer.contract.TransferContract;
import java.time.Duration;
import java.util.Map;

class OneDeviceContractInGuest extends TransferContract {
    @Override
    protected Transport transport() {
        return Transport.RDMA;
    }

    @Override
    protected Duration shortPeerTimeout() {
        return Duration.ofSeconds(10);
    }

    @Override
    protected Map<String, String> environment() {
        return Map.of("MORI_RDMA_DEVICES", "rxe0");
    }
}
