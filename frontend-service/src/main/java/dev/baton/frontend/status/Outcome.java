package dev.baton.frontend.status;

/** The command's exit statuses, which scripts rely on. */
enum Outcome {
    WELL(0),
    TROUBLE(1),
    MISUSED(2),
    /** The frontend did not answer, refused, or is none. */
    UNKNOWN(3);

    private final int exitStatus;

    Outcome(int exitStatus) {
        this.exitStatus = exitStatus;
    }

    int exitStatus() {
        return exitStatus;
    }
}
