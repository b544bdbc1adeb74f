package dev.baton.transfer.channel;

import dev.baton.transfer.engine.Connection;
import dev.baton.transfer.engine.Listener;
import dev.baton.transfer.engine.TransferEngine;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;

/** The receiving end of any number of {@link BlockChannel}s, each with a ring of its own. */
public final class BlockListener implements AutoCloseable {
    private final Listener listener;

    private BlockListener(Listener listener) {
        this.listener = listener;
    }

    /**
     * Binds the engine's configured address and port.
     *
     * @param handler gets each channel's blocks once and in order, on the engine's event thread, so it should not
     *     block. It must see that each block is closed; if it throws, that is done for it.
     */
    public static BlockListener open(TransferEngine engine, ChannelOptions options, Consumer<ReceivedBlock> handler) {
        Map<Connection, Receiver> receivers = new ConcurrentHashMap<>();
        return new BlockListener(engine.listen((connection, message) -> {
            Receiver known = receivers.get(connection);
            Receiver receiver = known != null ? known : new Receiver(engine, options, connection, handler);
            receiver.onMessage(message);
            if (known == null) {
                receivers.put(connection, receiver);
                connection.closed().thenRun(() -> {
                    receivers.remove(connection);
                    receiver.releaseAreas();
                });
            }
        }));
    }

    /** What senders pass to {@link BlockChannel#connect}. */
    public String address() {
        return listener.address();
    }

    /** Ends every channel. Blocks that are still held stay valid. */
    @Override
    public void close() {
        listener.close();
    }
}
