package dev.baton.worker.contract;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.engine.context.Context.Cuts;
import dev.baton.protocol.DecodeEvent;
import dev.baton.protocol.PromptSource;
import dev.baton.protocol.SwitchSource;
import dev.baton.protocol.Ticket;
import dev.baton.protocol.WorkerError;
import dev.baton.worker.contract.Bench.Call;
import dev.baton.worker.fake.FakeContext;
import dev.baton.worker.schedule.BatchPolicy;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Clients, peers and the engine misbehave at random. A failure names the seed that replays it. */
public abstract class SimulationContract {
    private static final int SEEDS = 150;
    private static final int EVENTS = 1500;

    private final BatchPolicy policy;
    private final Set<WorkerError.Code> errorsSeen = EnumSet.noneOf(WorkerError.Code.class);
    private int promptsSent;
    private int streamsMoved;
    private int tokensFromDisk;
    private int draftsChecked;

    protected SimulationContract(BatchPolicy policy) {
        this.policy = policy;
    }

    @Test
    void everyClientThatStaysGetsTheRightAnswerAndNothingStaysHeld(@TempDir Path disks) {
        for (int seed = 0; seed < SEEDS; seed++) {
            try {
                new Run(seed, disks).play();
            } catch (AssertionError | RuntimeException e) {
                throw new AssertionError("Seed " + seed, e);
            }
        }
        assertThat(errorsSeen)
                .as("the simulation reaches every way in which a request can end")
                .contains(
                        WorkerError.Code.PREEMPTED,
                        WorkerError.Code.OVERLOADED,
                        WorkerError.Code.LEASE_EXPIRED,
                        WorkerError.Code.TRANSFER_FAILED,
                        WorkerError.Code.RECEIVER_STALLED,
                        WorkerError.Code.INTERNAL);
        assertThat(tokensFromDisk).isGreaterThan(SEEDS);
        assertThat(draftsChecked).isGreaterThan(SEEDS);
        assertThat(promptsSent).isGreaterThan(SEEDS);
        assertThat(streamsMoved).isGreaterThan(SEEDS / 10);
    }

    /** What a frontend keeps of a request across attempts. */
    private static final class Client {
        List<Integer> tokens;
        int wanted;
        long group;
        boolean held;
        Call call;
    }

    /** A prefill worker, which knows nothing of later epochs or of a cancelled request. */
    private static final class Sender {
        Ticket ticket;
        List<Integer> tokens;
        int next;
    }

    private final class Run {
        private final Random random;
        private final Bench bench;
        private final List<Client> clients = new ArrayList<>();
        private final List<Sender> senders = new ArrayList<>();
        private final List<Ticket> ticketsServed = new ArrayList<>();
        private final List<Bench.Sending> sendings = new ArrayList<>();
        private final List<Bench.Sending> moves = new ArrayList<>();
        private final List<Peer> peers = new ArrayList<>();

        Run(int seed, Path disks) {
            random = new Random(seed);
            var context = new FakeContext(350 + random.nextInt(300), 1 + random.nextInt(6));
            Cuts cuts = seed % 5 == 0 ? Cuts.NOWHERE : seed % 5 == 1 ? Cuts.AT_END : Cuts.ANYWHERE;
            Path directory = seed % 3 == 0 && cuts != Cuts.NOWHERE ? disks.resolve("seed-" + seed) : null;
            bench = new Bench(
                    policy,
                    context,
                    context.cache(random.nextInt(30), cuts, directory),
                    1,
                    Duration.ofMillis(seed % 2 * 40L));
            if (seed % 4 == 3) {
                bench.drafters = Bench.oracle(0.7, position -> position % 7 == 0);
            }
            peers.addAll(List.of(bench.peer(1), bench.peer(4)));
        }

        void play() {
            for (int i = 0; i < EVENTS; i++) {
                disturb(random.nextInt(1000));
                disturbSending(random.nextInt(400));
                if (random.nextInt(3) == 0) {
                    bench.cache.readOne();
                    bench.cache.writeOne();
                }
                if (random.nextBoolean()) {
                    bench.step();
                    follow();
                }
            }
            bench.cores.granted = 1;
            for (int rounds = 0; !clients.isEmpty() || !sendings.isEmpty(); rounds++) {
                assertThat(rounds).as("all finish once the faults stop").isLessThan(1000);
                peers.forEach(Peer::takeAll);
                for (Client client : clients) {
                    client.call.outbox().stalled = false;
                    bench.hold(client.call, false);
                    switchSource(client, PromptSource.LOCAL);
                }
                bench.now += Duration.ofMillis(100).toNanos();
                bench.settle();
                follow();
            }
            bench.settle();
            bench.assertNothingIsHeld();
            peers.forEach(Peer::takeAll);
            assertThat(moves).allMatch(move -> move.outbox().ended);
            streamsMoved += (int) moves.stream().filter(Bench.Sending::done).count();
        }

        private void disturb(int roll) {
            Client client = clients.isEmpty() ? null : clients.get(random.nextInt(clients.size()));
            if (client == null || (roll < 30 && clients.size() < 10)) {
                arrive();
            } else if (roll < 35) {
                bench.scheduler.cancel(client.call.task());
                clients.remove(client);
            } else if (roll < 60) {
                client.call.outbox().stalled = random.nextInt(4) == 0;
            } else if (roll < 110) {
                switchSource(client, random.nextInt(3) == 0 ? PromptSource.LOCAL : PromptSource.REMOTE);
            } else if (roll < 115) {
                bench.now += Bench.TIMEOUT.toNanos() / 2 * (1 + random.nextInt(3));
            } else if (roll < 116) {
                bench.scheduler.dismissAll(new WorkerError(WorkerError.Code.INTERNAL, "died"));
            } else if (roll < 130) {
                client.held = !client.held;
                bench.hold(client.call, client.held);
            } else if (roll < 145) {
                moves.add(bench.move(client.call, client.call.tokensSoFar(), peers.get(0)));
            } else if (roll < 160) {
                bench.cores.granted = random.nextInt(4);
            } else if (roll < 600 && !senders.isEmpty()) {
                send(senders.get(random.nextInt(senders.size())));
            }
        }

        private void disturbSending(int roll) {
            int which = random.nextInt(peers.size());
            if (roll < 6 && sendings.size() < 6) {
                int length = 2 + random.nextInt(110);
                int from = bench.store.cache().layout().boundary(random.nextInt(length - 1));
                sendings.add(bench.send(Bench.tokens(random.nextInt(3) * 1000, length), from, peers.get(which)));
            } else if (roll < 8 && !sendings.isEmpty()) {
                bench.scheduler.cancel(sendings.remove(sendings.size() - 1).task());
            } else if (roll == 8) {
                peers.set(which, bench.peer(1 + random.nextInt(4))).die();
            } else if (roll < 160) {
                peers.get(which).takeAll();
            }
        }

        private void arrive() {
            var client = new Client();
            int family = random.nextInt(3) * 1000;
            client.tokens = new ArrayList<>(IntStream.range(family, family + 1 + random.nextInt(90))
                    .boxed()
                    .toList());
            client.wanted = 1 + random.nextInt(random.nextBoolean() ? 10 : 250);
            client.group = -1L - random.nextInt(4);
            client.call = bench.submit(client.tokens, client.wanted, random.nextInt(4) == 0, false, client.group);
            clients.add(client);
        }

        private void switchSource(Client client, PromptSource source) {
            bench.scheduler.switchSource(
                    new SwitchSource(client.call.task().ticket().id(), source));
        }

        private void send(Sender sender) {
            int from = sender.next;
            int to = bench.blockEnd(sender.tokens, from);
            List<Integer> wrong = Collections.nCopies(to - from, -1);
            switch (random.nextInt(40)) {
                case 0 -> to = sender.tokens.size(); // It dies.
                case 1 -> {} // The block is lost.
                case 2 -> bench.deliver(sender.ticket, sender.tokens, from, to, wrong, false);
                case 3 -> bench.deliver(sender.ticket, Collections.nCopies(to, -1), from, to, wrong, true);
                case 4 -> {
                    bench.deliver(sender.ticket, sender.tokens, from);
                    bench.deliver(sender.ticket, sender.tokens, from);
                }
                default -> bench.deliver(sender.ticket, sender.tokens, from);
            }
            sender.next = to;
            if (to >= sender.tokens.size() - 1) {
                senders.remove(sender);
            }
        }

        /** Plays the frontend: hands tickets on, checks each ended attempt, and goes on from it. */
        private void follow() {
            for (Bench.Sending sending : List.copyOf(sendings)) {
                if (sending.done()) {
                    assertThat(sending.sentUpTo()).isEqualTo(sending.tokens().size() - 1);
                    promptsSent++;
                } else if (sending.outbox().ended) {
                    errorsSeen.add(sending.outbox().error.code());
                }
            }
            sendings.removeIf(sending -> sending.outbox().ended);
            for (Client client : List.copyOf(clients)) {
                Ticket ticket = client.call.ticket();
                if (ticket != null && !ticketsServed.contains(ticket)) {
                    ticketsServed.add(ticket);
                    var sender = new Sender();
                    sender.ticket = ticket;
                    sender.tokens = client.call.tokens();
                    sender.next = ticket.from();
                    senders.add(sender);
                }
                if (client.call.outbox().ended) {
                    conclude(client);
                }
            }
        }

        private void conclude(Client client) {
            List<Integer> output = client.call.output();
            assertThat(output).isEqualTo(Bench.rightAnswer(client.tokens, output.size()));
            for (DecodeEvent.Prefilled stats : client.call.outbox().all(DecodeEvent.Prefilled.class)) {
                tokensFromDisk += stats.reusedTokens().disk();
                assertThat(stats.reusedTokens().total() + stats.computedTokens())
                        .isLessThanOrEqualTo(client.tokens.size());
            }
            draftsChecked += client.call.outbox().all(DecodeEvent.Drafted.class).size();
            bench.scheduler.cancel(client.call.task());
            WorkerError error = client.call.outbox().error;
            if (error == null) {
                assertThat(output).hasSize(client.wanted);
                clients.remove(client);
                return;
            }
            errorsSeen.add(error.code());
            client.tokens.addAll(output);
            client.wanted -= output.size();
            client.call = bench.submit(client.tokens, client.wanted, false, !output.isEmpty(), client.group);
        }
    }
}
