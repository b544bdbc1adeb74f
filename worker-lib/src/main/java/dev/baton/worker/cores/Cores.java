package dev.baton.worker.cores;

/** The CPU threads that a worker may compute on. Only the engine thread takes them, and no method blocks. */
public interface Cores extends AutoCloseable {
    /** How many threads the next batch gets. 0 for {@code NONE}, and while it must wait for a neighbour's batch. */
    int take(Demand demand);

    /** The batch is over. The demand stands until the next {@link #take}. */
    void giveBack();

    /** The threads that it gets when every neighbour has work too. For any thread. */
    int ownShare();

    /** The most that a batch can get. */
    int mostThreads();

    /** Equal for workers that lend to each other; empty for one that lends nothing. For any thread. */
    String pool();

    @Override
    void close();

    /** Neither lends nor borrows. */
    record Fixed(int ownShare) implements Cores {
        @Override
        public int take(Demand demand) {
            return demand == Demand.NONE ? 0 : ownShare;
        }

        @Override
        public void giveBack() {}

        @Override
        public int mostThreads() {
            return ownShare;
        }

        @Override
        public String pool() {
            return "";
        }

        @Override
        public void close() {}
    }
}
