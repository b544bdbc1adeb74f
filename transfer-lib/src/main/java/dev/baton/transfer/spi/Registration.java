package dev.baton.transfer.spi;

/** One region on one backend. A backend gets its own object back in {@link Operation#registration()}. */
public interface Registration extends AutoCloseable {
    /** For a backend that needs no more than a region's id and address. */
    Registration NONE = new Registration() {
        @Override
        public byte[] key() {
            return new byte[0];
        }

        @Override
        public void close() {}
    };

    /**
     * What a peer needs in {@link Link#attach}: remote keys, or a handle and an offset. Asked once for each link that
     * targets the region. Throws if this memory can only be the local side of an operation.
     */
    byte[] key();

    /** After this, no peer reaches the memory through this backend. Throws if one might, and the caller frees it. */
    @Override
    void close();
}
