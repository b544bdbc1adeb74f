package dev.baton.transfer.rdma.binding;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.jna.Platform;
import dev.baton.testing.Suite;
import dev.baton.transfer.rdma.binding.Verbs.Path;
import dev.baton.transfer.rdma.binding.Verbs.Priority;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Soft-RoCE ignores the service level, so the guest's tests cannot see it on the wire. */
class AddressHandleTest {
    @ParameterizedTest
    @CsvSource({"true, 162", "false, 0"})
    void theServiceLevelIsAlwaysSetAndTheTrafficClassWhereThereIsAGlobalHeader(boolean global, int trafficClass) {
        Suite.require(Platform.isLinux(), "the verbs binding needs Linux");
        var gid = new Gid(0, Gid.Type.INFINIBAND, 1, 2);
        try (var attributes = new Struct(Abi.SIZEOF_IBV_QP_ATTR)) {
            QueuePairStates.setAddress(attributes, new Path(1, 0, global, gid, 9, 1024, 7, 0, new Priority(162, 5)));

            assertThat(attributes.getInt(Field.ATTR_SL)).isEqualTo(5);
            assertThat(attributes.getInt(Field.ATTR_TRAFFIC_CLASS)).isEqualTo(trafficClass);
        }
    }
}
