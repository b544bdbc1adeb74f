package dev.baton.worker.schedule;

import dev.baton.protocol.DecodeEvent;
import dev.baton.protocol.EmbedEvent;
import dev.baton.protocol.Owner;
import dev.baton.protocol.PrefillEvent;
import dev.baton.protocol.PromptSource;
import dev.baton.protocol.Ticket;
import dev.baton.protocol.TokenChain;
import dev.baton.worker.blocks.Destination;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A validated request, ready for the engine thread, which from then on owns its chain. */
public sealed interface Task {
    Goal goal();

    TokenChain chain();

    Owner owner();

    Outbox<?> outbox();

    /** How many of its tokens the cache may supply. The last is always computed, for its logits. */
    default int restorable() {
        return chain().length() - 1;
    }

    /**
     * One answer to generate.
     *
     * @param ticket its first epoch, from position 0
     * @param finalLength the chain's length at which the answer ends, whatever the model says
     * @param expectedCachedTokens with fewer in the cache, it asks for blocks whatever its source
     * @param resumed a client is already reading this answer
     * @param scoreFrom the first token of the chain to be scored, or null for none
     * @param sampler asked once, on admission
     */
    record Generate(
            Ticket ticket,
            TokenChain chain,
            int finalLength,
            PromptSource source,
            int expectedCachedTokens,
            boolean resumed,
            Owner owner,
            @Nullable Integer scoreFrom,
            Supplier<CompletableFuture<TokenSource>> sampler,
            Outbox<DecodeEvent> outbox)
            implements Task {
        @Override
        public Goal goal() {
            return Goal.GENERATE;
        }

        /** A cached block has no logits, so only those before the first row that is to be scored can serve. */
        @Override
        public int restorable() {
            return scoreFrom == null ? Task.super.restorable() : Math.max(0, scoreFrom - 1);
        }
    }

    /** One prompt whose blocks the ticket's issuer waits for. */
    record Send(Ticket ticket, TokenChain chain, Owner owner, Destination destination, Outbox<PrefillEvent> outbox)
            implements Task {
        @Override
        public Goal goal() {
            return Goal.SEND;
        }
    }

    /**
     * One input of an embed stream.
     *
     * @param unfinished how many of that stream's inputs have no vector yet. They all share it, and the outbox
     */
    record Embed(int index, TokenChain chain, Owner owner, AtomicInteger unfinished, Outbox<EmbedEvent> outbox)
            implements Task {
        @Override
        public Goal goal() {
            return Goal.EMBED;
        }

        @Override
        public int restorable() {
            return 0;
        }
    }
}
