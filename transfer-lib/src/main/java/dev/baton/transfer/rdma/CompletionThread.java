package dev.baton.transfer.rdma;

import dev.baton.transfer.lifetime.Threads;
import dev.baton.transfer.rdma.binding.Sleeper;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The backend's one thread. It sleeps on the devices' completion channels, and never polls. */
final class CompletionThread implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(CompletionThread.class);

    private final List<Nic> nics;
    private final Sleeper sleeper;
    private final Map<Long, Runnable> watchers = new ConcurrentHashMap<>();
    private final Thread thread = Threads.create("rdma", this::run);

    CompletionThread(List<Nic> nics) {
        this.nics = nics;
        sleeper = new Sleeper(nics.stream()
                .flatMap(nic -> nic.verbs.eventDescriptors(nic.context, nic.channel).stream())
                .toList());
        thread.start();
    }

    /** The watcher may also run when its queue is empty, and just after {@link #forget}. */
    void watch(long completionQueue, Runnable watcher) {
        watchers.put(completionQueue, watcher);
    }

    void forget(long completionQueue) {
        watchers.remove(completionQueue);
    }

    @Override
    public void close() {
        sleeper.stop();
        Threads.join(thread);
        sleeper.close();
    }

    /** One event for each device in a round, so that a busy device cannot starve the others. */
    private void run() {
        for (BitSet ready = sleeper.sleep(); !ready.isEmpty(); ready = sleeper.sleep()) {
            for (Nic nic : nics) {
                try {
                    if (ready.get(2 * nic.index)) {
                        watchers.getOrDefault(nic.verbs.nextCompletionEvent(nic.channel), () -> {})
                                .run();
                    }
                    if (ready.get(2 * nic.index + 1)) {
                        nic.verbs.takeDeviceEvents(nic.context).forEach(news -> LOG.info("{}: {}", nic.name, news));
                    }
                } catch (RuntimeException e) {
                    LOG.error("An event of {} could not be handled", nic.name, e);
                }
            }
        }
    }
}
