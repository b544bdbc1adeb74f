package dev.baton.prefill.schedule;

import dev.baton.protocol.PrefillEvent;
import dev.baton.protocol.Ticket;
import dev.baton.protocol.TokenChain;
import dev.baton.worker.loop.Outbox;

/** A validated request, ready for the engine thread. */
public record Prompt(Ticket ticket, TokenChain chain, Destination destination, Outbox<PrefillEvent> outbox) {}
