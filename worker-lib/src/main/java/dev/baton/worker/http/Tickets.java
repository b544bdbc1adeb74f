package dev.baton.worker.http;

import dev.baton.protocol.Ticket;
import dev.baton.worker.blocks.Envelope;
import java.security.SecureRandom;

/** Makes this worker's invitations to send it blocks. */
public final class Tickets {
    private final String transferAddress;
    private final String incarnation;
    private final Envelope envelope;
    private final SecureRandom ids = new SecureRandom();

    public Tickets(String transferAddress, String incarnation, Envelope envelope) {
        this.transferAddress = transferAddress;
        this.incarnation = incarnation;
        this.envelope = envelope;
    }

    /** The first epoch of a new one. */
    Ticket issue(int from) {
        long id = ids.nextLong();
        return new Ticket(id, 1, from, transferAddress, incarnation, envelope.keyOf(id));
    }
}
