package dev.baton.transfer.rdma;

import java.util.Map;

/** The peer has the other device, so every packet passes between the two. */
class TwoDevicesContractInGuest extends OneDeviceContractInGuest {
    @Override
    protected Map<String, String> peerEnvironment() {
        return Map.of("MORI_RDMA_DEVICES", "rxe1");
    }
}
