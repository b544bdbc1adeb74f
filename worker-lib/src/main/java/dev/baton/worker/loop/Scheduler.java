package dev.baton.worker.loop;

import dev.baton.protocol.WorkerError;
import dev.baton.protocol.WorkerStatus;

/** The work of one llama context. Only the engine thread calls it, and no method waits for a peer. */
public interface Scheduler {
    /** The bookkeeping before a step: expire, admit, make room. */
    void plan();

    /** Runs at most one batch. False when there was nothing to do. */
    boolean step();

    /** True when only a command can bring new work, so that no deadline needs watching. */
    boolean isEmpty();

    WorkerStatus.Load load();

    /** Ends the requests that hold no KV room yet. */
    void dismissWaiting(WorkerError reason);

    /** Ends every request. */
    void dismissAll(WorkerError reason);
}
