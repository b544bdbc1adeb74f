package dev.baton.frontend.engines.outside;

import static java.util.Objects.requireNonNull;

import dev.baton.frontend.engines.files.Vocabulary;
import dev.baton.frontend.routing.AttemptEvent;
import dev.baton.frontend.routing.Failure;
import dev.baton.frontend.routing.FailureKind;
import dev.baton.frontend.routing.FinishReason;
import dev.baton.frontend.routing.OutputToken;
import dev.baton.protocol.CachedTokens;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Turns one decode leg's chunks into an attempt's events, and checks that no token is missing. */
final class DecodeOutput {
    private static final byte[] NOTHING = {};

    private final Job job;
    private final Vocabulary vocabulary;
    private final @Nullable String sender;
    private final Consumer<AttemptEvent> events;
    private Chunk.@Nullable Account account;
    private @Nullable FinishReason finish;
    private int received;
    private boolean ended;
    private int prefillCached;

    /** {@code sender} is the id of the job's prefill worker, if it has one. */
    DecodeOutput(Job job, @Nullable String sender, Consumer<AttemptEvent> events) {
        this.job = job;
        this.vocabulary = job.decoder().files().vocabulary();
        this.sender = sender;
        this.events = events;
    }

    int received() {
        return received;
    }

    /** Null until the worker has said why the answer ended. */
    @Nullable
    FinishReason finish() {
        return finish;
    }

    void markCachedOnSender(int tokens) {
        prefillCached = tokens;
    }

    void accept(Chunk chunk) {
        int sent = received + chunk.tokens().size();
        int generated = Objects.requireNonNullElse(chunk.generated(), sent);
        // An end token may be counted and not sent.
        boolean stopped = finish == FinishReason.STOP || chunk.finish() == FinishReason.STOP;
        if (generated < sent || generated > sent + (stopped ? 1 : 0)) {
            String problem = "it counts %d tokens, and has sent %d".formatted(generated, sent);
            events.accept(new AttemptEvent.Failed(new Failure(FailureKind.MISCOUNTED, problem, true)));
            return;
        }
        boolean first = received == 0
                && finish == null
                && (chunk.finish() != null || !chunk.tokens().isEmpty());
        boolean news = chunk.account() != null && !chunk.account().equals(account);
        account = news ? chunk.account() : account;
        score(chunk.scores());
        if (first) {
            events.accept(prompt());
        } else if (news && (received > 0 || finish != null)) {
            events.accept(new AttemptEvent.Accounted(prompt()));
        }
        chunk.tokens().forEach(this::emit);
        finish = finish == null ? chunk.finish() : finish;
    }

    private void score(List<Chunk.Token> scores) {
        Integer from = job.assignment().demand().scoreFrom();
        for (int i = from == null ? scores.size() : from; i < scores.size(); i++) {
            events.accept(new AttemptEvent.Scored(token(scores.get(i), false)));
        }
    }

    private void emit(Chunk.Token token) {
        boolean wanted = ++received <= job.assignment().demand().outputTokens() && !ended;
        if (wanted) {
            ended = !job.sampling().ignoreEos() && vocabulary.endsGeneration(token.id());
            events.accept(new AttemptEvent.Token(token(token, ended)));
        }
    }

    private OutputToken token(Chunk.Token token, boolean ends) {
        Float logprob = token.logprob();
        Integer wanted = job.sampling().topLogprobs();
        OutputToken.Logprobs logprobs = logprob == null || wanted == null
                ? null
                : new OutputToken.Logprobs(
                        logprob,
                        token.top().stream()
                                .map(other -> new OutputToken.Alternative(
                                        vocabulary.bytes(other.id()), requireNonNull(other.logprob())))
                                .sorted(Comparator.comparing(OutputToken.Alternative::logprob)
                                        .reversed())
                                .limit(wanted)
                                .toList());
        return new OutputToken(
                token.id(),
                ends ? NOTHING : vocabulary.bytes(token.id()),
                !ends && vocabulary.isControl(token.id()),
                logprobs,
                ends);
    }

    /** A hand-over that the engine has not vouched for is told as just that. */
    private AttemptEvent.Prefilled prompt() {
        int length = job.prompt().length;
        if (account == null) {
            return sender == null
                    ? new AttemptEvent.Prefilled(null, "none", 0, 0, length, CachedTokens.NONE)
                    : new AttemptEvent.Prefilled(
                            sender, AttemptEvent.Prefilled.UNCONFIRMED, 0, 0, 0, new CachedTokens(prefillCached, 0, 0));
        }
        int moved = account.transferredTokens();
        return new AttemptEvent.Prefilled(
                sender,
                moved > 0 ? job.decoder().identity().transport() : "none",
                moved,
                0,
                length - (moved > 0 ? moved : account.cachedTokens()),
                new CachedTokens(account.cachedTokens(), 0, 0));
    }
}
