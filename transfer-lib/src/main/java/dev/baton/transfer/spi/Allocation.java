package dev.baton.transfer.spi;

/** Memory that is freed by closing it. */
public interface Allocation extends AutoCloseable {
    long address();

    @Override
    void close();
}
