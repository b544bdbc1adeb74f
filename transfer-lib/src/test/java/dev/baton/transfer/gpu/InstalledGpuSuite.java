package dev.baton.transfer.gpu;

import dev.baton.transfer.TransferConfig;
import dev.baton.transfer.Transport;

/** The contract on the runtime that this process finds, for the transport that {@code BATON_TEST_GPU} names. */
class InstalledGpuSuite extends GpuContract {
    @Override
    protected Transport transport() {
        return TransferConfig.builder()
                .transport(System.getenv("BATON_TEST_GPU"))
                .build()
                .transports()
                .get(0);
    }
}
