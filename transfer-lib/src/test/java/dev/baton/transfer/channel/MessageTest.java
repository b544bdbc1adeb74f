package dev.baton.transfer.channel;

import dev.baton.transfer.MemoryKind;
import dev.baton.transfer.TransferException.Kind;
import dev.baton.transfer.Transport;
import dev.baton.transfer.contract.Decoding;
import dev.baton.transfer.engine.RegionDescriptor;
import java.util.stream.Stream;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;

class MessageTest {
    @Property(seed = "4", tries = 2000)
    void arbitraryBytesAreAMessageOrAProtocolError(@ForAll("messages") byte[] bytes) {
        Decoding.assertRefusedOrStable(bytes, Message::decode, Message::encode);
    }

    @Provide
    Arbitrary<byte[]> messages() {
        return Decoding.arbitraryBytes(Stream.<Message>of(
                        new Message.Open(1),
                        new Message.Sizes(1, 2, 3),
                        new Message.Allocate(1, Transport.SHM, 2),
                        new Message.Allocated(1, new RegionDescriptor(2, 3, MemoryKind.HOST)),
                        new Message.Refused(1, Kind.EXHAUSTED, "reason", "remedy"),
                        new Message.Block(1, 2, 3, 4, new byte[] {5}),
                        new Message.Credit(1),
                        new Message.Release(1))
                .map(Message::encode)
                .toList());
    }
}
