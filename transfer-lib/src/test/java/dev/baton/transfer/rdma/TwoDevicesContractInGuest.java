package dev.baton.transfer.rdma;

import dev.baton.transfer.Transport;
import dev.baton.transfer.contract.TransferContract;
import java.util.Map;

/** Every packet passes between the two devices. */
class TwoDevicesContractInGuest extends TransferContract {
    @Override
    protected Transport transport() {
        return Transport.RDMA;
    }

    @Override
    protected Map<String, String> environment() {
        return Map.of("BATON_TRANSFER_RDMA_DEVICES", "rxe0");
    }

    @Override
    protected Map<String, String> peerEnvironment() {
        return Map.of("BATON_TRANSFER_RDMA_DEVICES", "rxe1");
    }
}
