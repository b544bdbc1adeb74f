package dev.baton.transfer.shm;

import dev.baton.testing.Suite;
import dev.baton.transfer.Transport;
import dev.baton.transfer.binding.SharedFile;
import dev.baton.transfer.contract.LeakCheck;
import dev.baton.transfer.contract.TransferContract;
import java.io.IOException;
import org.junit.jupiter.api.Test;

class ShmContractTest extends TransferContract {
    @Override
    protected Transport transport() {
        return Transport.SHM;
    }

    @Override
    protected void prepare() {
        Suite.require(SharedFile.supported(), "shared memory needs Linux");
    }

    @Test
    void aThousandConnectionsLeakNothing() throws IOException {
        peer.close();
        LeakCheck.assertNoLeak(config().build(), 1000);
    }
}
