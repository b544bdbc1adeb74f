package dev.baton.transfer.contract;

import dev.baton.transfer.MemoryKind;
import dev.baton.transfer.TransferConfig;
import dev.baton.transfer.channel.BlockListener;
import dev.baton.transfer.channel.ChannelOptions;
import dev.baton.transfer.channel.ReceivedBlock;
import dev.baton.transfer.engine.Batch;
import dev.baton.transfer.engine.Region;
import dev.baton.transfer.engine.RegionDescriptor;
import dev.baton.transfer.engine.TransferEngine;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** The other side of {@link PeerProcess}. It answers one command a line, and ends with its standard input. */
final class PeerMain {
    /** Marks an answer, since native libraries may print too. */
    static final String ANSWER = "answer: ";

    private final TransferEngine engine;
    private final Map<Long, Region> regions = new ConcurrentHashMap<>();
    private final List<String> blocks = new ArrayList<>();

    private PeerMain(TransferEngine engine) {
        this.engine = engine;
    }

    public static void main(String[] arguments) throws IOException {
        TransferConfig config = TransferConfig.builder()
                .transport(arguments[0])
                .port(Integer.parseInt(arguments[1]))
                .token(PeerProcess.TOKEN)
                .peerTimeout(Waits.CEILING)
                .build();
        var in = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        try (TransferEngine engine = TransferEngine.open(config)) {
            var peer = new PeerMain(engine);
            for (String line = in.readLine(); line != null; line = in.readLine()) {
                System.out.println(ANSWER + peer.run(line.split(" ")));
            }
            peer.regions.values().forEach(Region::close);
        }
    }

    private Object run(String[] words) {
        long number = words.length > 1 ? Long.parseLong(words[1]) : 0;
        return switch (words[0]) {
            case "listen" -> listen();
            case "listen-for-blocks" -> listenForBlocks(number, Integer.parseInt(words[2]));
            case "allocate" -> allocate(number, MemoryKind.valueOf(words[2]));
            case "register-part" ->
                registerPart(regions.get(number), Long.parseLong(words[2]), Long.parseLong(words[3]));
            case "open" ->
                open(words[2], RegionDescriptor.fromBytes(HexFormat.of().parseHex(words[3])), number);
            case "fill" -> fill(regions.get(number), Long.parseLong(words[2]));
            case "checksum" -> checksum(number);
            case "close" -> close(number);
            case "take-blocks" -> takeBlocks();
            default -> throw new IllegalArgumentException(words[0]);
        };
    }

    /** A notification names a region, and is answered with that region's checksum at that moment. */
    private String listen() {
        return engine.listen((from, message) -> {
                    long checksum = checksum(ByteBuffer.wrap(message).getLong());
                    from.sendNotification(
                            ByteBuffer.allocate(Long.BYTES).putLong(checksum).array());
                })
                .address();
    }

    private String listenForBlocks(long slotBytes, int slots) {
        return BlockListener.open(engine, ChannelOptions.defaults().withSlots(slotBytes, slots), this::note)
                .address();
    }

    private String allocate(long size, MemoryKind kind) {
        return keep(kind == MemoryKind.GPU ? engine.allocateGpu(0, size) : engine.allocate(size));
    }

    private String registerPart(Region whole, long offset, long size) {
        return keep(engine.registerGpu(0, whole.address() + offset, size));
    }

    /** The connection stays open, and with it whatever the transport attached. */
    private String open(String address, RegionDescriptor region, long bytes) {
        try (Region local = engine.allocate(bytes)) {
            return engine.connect(address)
                    .join()
                    .read(Batch.between(local, region).add(0, 0, bytes))
                    .join()
                    .toString();
        }
    }

    private String keep(Region region) {
        regions.put(region.descriptor().id(), region);
        return HexFormat.of().formatHex(region.descriptor().toBytes());
    }

    private static String fill(Region region, long seed) {
        Bytes.put(region, Bytes.random(seed, (int) region.size()));
        return "filled";
    }

    private long checksum(long region) {
        return Bytes.checksum(Bytes.get(regions.get(region)));
    }

    private String close(long region) {
        regions.remove(region).close();
        return "closed";
    }

    private synchronized void note(ReceivedBlock block) {
        try (block) {
            int number = ByteBuffer.wrap(block.header()).getInt();
            blocks.add(number + ":" + Bytes.checksum(block.buffers()) + ":" + block.transport());
        }
    }

    private synchronized String takeBlocks() {
        String taken = String.join(" ", blocks);
        blocks.clear();
        return taken;
    }
}
