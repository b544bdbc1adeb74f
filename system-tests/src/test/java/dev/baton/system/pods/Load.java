package dev.baton.system.pods;

import static dev.baton.system.stack.Requests.COMPLETIONS;
import static dev.baton.system.stack.Requests.completionTokens;
import static dev.baton.system.stack.Requests.finish;
import static dev.baton.system.stack.Requests.greedy;
import static dev.baton.system.stack.Requests.streamed;
import static dev.baton.system.stack.Requests.tokens;
import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.system.stack.Client;
import dev.baton.system.stack.Lines;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** Two clients that each ask for one stream after another, and never try one again. */
final class Load implements AutoCloseable {
    private static final int MAX_REQUESTS = 10_000;
    private static final int TOKENS = 16;

    private final Client client;
    private final List<Thread> threads;
    private final AtomicInteger sent = new AtomicInteger();
    private final Queue<Throwable> failures = new ConcurrentLinkedQueue<>();
    private final Set<String> decodeWorkers = ConcurrentHashMap.newKeySet();
    private volatile boolean closed;

    Load(Client client) {
        this.client = client;
        threads = Stream.generate(() -> new Thread(this::run)).limit(2).toList();
        threads.forEach(Thread::start);
    }

    private void run() {
        while (!closed && sent.get() < MAX_REQUESTS) {
            int[] prompt = tokens(sent.incrementAndGet(), 40);
            try (Lines stream = client.stream(COMPLETIONS, streamed(greedy(prompt, TOKENS)))) {
                List<JsonNode> chunks = stream.rest();
                decodeWorkers.add(finish(chunks).at("/baton/decode_worker").asString());
                assertThat(completionTokens(chunks)).isEqualTo(TOKENS);
            } catch (RuntimeException | AssertionError e) {
                failures.add(e);
            }
        }
    }

    int sent() {
        return sent.get();
    }

    List<Throwable> failures() {
        return List.copyOf(failures);
    }

    /** Those that have finished an answer. */
    Set<String> decodeWorkers() {
        return Set.copyOf(decodeWorkers);
    }

    /** Lets the open requests end. */
    @Override
    public void close() throws InterruptedException {
        closed = true;
        for (Thread thread : threads) {
            thread.join();
        }
    }
}
