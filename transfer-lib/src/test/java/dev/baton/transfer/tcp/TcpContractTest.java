package dev.baton.transfer.tcp;

import dev.baton.transfer.Transport;
import dev.baton.transfer.contract.LeakCheck;
import dev.baton.transfer.contract.TransferContract;
import java.io.IOException;
import org.junit.jupiter.api.Test;

class TcpContractTest extends TransferContract {
    @Override
    protected Transport transport() {
        return Transport.TCP;
    }

    @Test
    void aThousandConnectionsLeakNothing() throws IOException {
        peer.close();
        LeakCheck.assertNoLeak(config().build(), 1000);
    }
}
