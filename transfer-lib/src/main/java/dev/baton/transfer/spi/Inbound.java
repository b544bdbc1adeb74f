package dev.baton.transfer.spi;

/** The target's half of a link. */
public interface Inbound extends AutoCloseable {
    byte[] answer();

    /** Cuts the initiator off, without its help. Called when it drops the link or is lost. */
    @Override
    void close();
}
