package dev.baton.frontend.reply;

import dev.baton.frontend.text.StopMatcher;
import dev.baton.frontend.text.StopStrings;
import dev.baton.frontend.text.Utf8Assembler;
import dev.baton.protocol.DecodeEvent;
import dev.baton.protocol.Sampling;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One choice on its way from tokens to deltas: bytes become characters, and stop strings cut them. */
public final class Answer {
    private final Utf8Assembler characters = new Utf8Assembler();
    private final StopMatcher stops;
    private final int minTokens;

    /** A score waits for its token's text, or it would give away the start of a stop string. */
    private final @Nullable List<Delta.Score> heldScores;

    private int tokens;
    private int decoded;
    private int released;

    public Answer(StopStrings stopStrings, Sampling sampling) {
        stops = new StopMatcher(stopStrings);
        minTokens = sampling.minTokens();
        heldScores = sampling.topLogprobs() == null ? null : new ArrayList<>();
    }

    /** What the client may see now, which may be nothing. It has a finish reason when a stop string ends the answer. */
    public Delta push(DecodeEvent.Token token) {
        tokens++;
        if (heldScores != null && token.logprobs() != null && token.bytes().length > 0) {
            heldScores.add(new Delta.Score(token.bytes(), decoded, token.logprobs()));
        }
        String text = token.control() ? "" : characters.push(token.bytes());
        decoded += length(text);
        String shown = tokens <= minTokens ? text : stops.push(text);
        return release(shown, stopped() ? "stop" : null);
    }

    /** The last delta, with whatever was held back. */
    public Delta finish(DecodeEvent.FinishReason reason) {
        String rest = stops.push(characters.finish()) + stops.finish();
        return release(rest, stopped() || reason == DecodeEvent.FinishReason.STOP ? "stop" : "length");
    }

    private boolean stopped() {
        return stops.stopped();
    }

    public int tokens() {
        return tokens;
    }

    private Delta release(String text, @Nullable String finishReason) {
        released += length(text);
        return new Delta(text, "", List.of(), releaseScores(finishReason != null && !stopped()), finishReason);
    }

    private @Nullable List<Delta.Score> releaseScores(boolean all) {
        if (heldScores == null) {
            return null;
        }
        int count = 0;
        while (count < heldScores.size() && (all || heldScores.get(count).offset() < released)) {
            count++;
        }
        List<Delta.Score> due = List.copyOf(heldScores.subList(0, count));
        heldScores.subList(0, count).clear();
        return due;
    }

    private static int length(String text) {
        return text.codePointCount(0, text.length());
    }
}
