package dev.baton.frontend.status;

/** Why there is no table to show, worded for the user. */
final class StatusException extends RuntimeException {
    private final Outcome outcome;

    StatusException(Outcome outcome, String message) {
        super(message);
        this.outcome = outcome;
    }

    Outcome outcome() {
        return outcome;
    }
}
