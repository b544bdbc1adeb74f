package dev.baton.transfer.rdma;

import static dev.baton.transfer.spi.Operation.Direction.WRITE;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.jna.Library;
import com.sun.jna.Native;
import com.sun.jna.Platform;
import dev.baton.transfer.rdma.binding.Verbs.Path;
import dev.baton.transfer.rdma.binding.Verbs.Priority;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class PriorityInGuest {
    @RegisterExtension
    final Rig rig = new Rig();

    @Test
    void eachSideMarksItsPacketsAsItsOwnSettingsSay() throws Exception {
        var sender = new Recorder();
        var receiver = new Recorder();
        Capture wire = rig.own(new Capture());

        Rig.Joined joined = rig.join(
                rig.open(sender.verbs(), "DEVICES=rxe0", "QUEUE_PAIRS=1", "TRAFFIC_CLASS=104", "SERVICE_LEVEL=3"),
                rig.open(receiver.verbs(), "DEVICES=rxe1", "TRAFFIC_CLASS=160", "SERVICE_LEVEL=5"));
        rig.copy(joined, WRITE, 2, 1000);

        assertThat(wire.marks()).containsExactlyInAnyOrder(new Mark(1, 104), new Mark(2, 160));
        assertThat(sender.priorities).containsExactly(new Priority(104, 3));
        assertThat(receiver.priorities).containsExactly(new Priority(160, 5));
    }

    /** @param host the last byte of the sender's address: 1 for rxe0, and 2 for rxe1 */
    private record Mark(int host, int trafficClass) {}

    private static final class Recorder extends VerbsOverlay {
        final List<Priority> priorities = new ArrayList<>();

        @SuppressWarnings({"unused", "EffectivelyPrivate"}) // the overlay finds it by name
        public void toReadyToReceive(long pair, Path path, int depth) {
            priorities.add(path.priority());
            real.toReadyToReceive(pair, path, depth);
        }
    }

    public interface Sockets extends Library {
        int socket(int family, int type, int protocol);

        long recv(int socket, byte[] buffer, long length, int flags);

        int close(int socket);
    }

    /** The RoCE v2 packets that arrive in the guest. */
    private static final class Capture implements AutoCloseable {
        private static final int AF_PACKET = 17;
        private static final int SOCK_DGRAM = 2;
        private static final int MSG_DONTWAIT = 0x40;
        private static final short ETH_P_IP = 0x0800;
        private static final int UDP = 17;
        private static final int ROCE_PORT = 4791;

        private final Sockets libc = Native.load(Platform.C_LIBRARY_NAME, Sockets.class);
        private final int socket = libc.socket(AF_PACKET, SOCK_DGRAM, Short.reverseBytes(ETH_P_IP));

        Set<Mark> marks() {
            assertThat(socket).as("the packet socket").isNotNegative();
            var marks = new HashSet<Mark>();
            byte[] headers = new byte[28]; // IPv4, then UDP
            while (libc.recv(socket, headers, headers.length, MSG_DONTWAIT) > 0) {
                if (headers[9] == UDP && ByteBuffer.wrap(headers).getShort(22) == ROCE_PORT) {
                    marks.add(new Mark(headers[15], Byte.toUnsignedInt(headers[1])));
                }
            }
            return marks;
        }

        @Override
        public void close() {
            libc.close(socket);
        }
    }
}
