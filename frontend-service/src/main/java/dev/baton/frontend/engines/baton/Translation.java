package dev.baton.frontend.engines.baton;

import dev.baton.frontend.routing.AttemptEvent;
import dev.baton.frontend.routing.Failure;
import dev.baton.frontend.routing.FailureKind;
import dev.baton.frontend.routing.FinishReason;
import dev.baton.frontend.routing.OutputToken;
import dev.baton.protocol.DecodeEvent;
import org.jspecify.annotations.Nullable;

/** From the words of the wire protocol into routing's. */
final class Translation {
    private Translation() {}

    static OutputToken token(DecodeEvent.Token token) {
        DecodeEvent.Logprobs logprobs = token.logprobs();
        return new OutputToken(
                token.id(),
                token.bytes(),
                token.control(),
                logprobs == null ? null : logprobs(logprobs),
                token.endsGeneration());
    }

    static AttemptEvent.Prefilled prefilled(DecodeEvent.Prefilled event, @Nullable String sender) {
        return new AttemptEvent.Prefilled(
                sender,
                event.transport(),
                event.transferredTokens(),
                event.transferredBytes(),
                event.computedTokens(),
                event.reusedTokens());
    }

    static FinishReason finishReason(DecodeEvent.FinishReason reason) {
        return switch (reason) {
            case STOP -> FinishReason.STOP;
            case LENGTH -> FinishReason.LENGTH;
        };
    }

    /** The prompt did not get to the generating worker, which is alive. */
    static AttemptEvent.Failed transferFailed(String why) {
        return new AttemptEvent.Failed(new Failure(FailureKind.TRANSFER, why, true));
    }

    private static OutputToken.Logprobs logprobs(DecodeEvent.Logprobs logprobs) {
        return new OutputToken.Logprobs(
                logprobs.logprob(),
                logprobs.top().stream()
                        .map(candidate -> new OutputToken.Alternative(candidate.bytes(), candidate.logprob()))
                        .toList());
    }
}
