package dev.baton.engine.grammar;

/** A grammar is invalid, or past a limit. */
public final class GrammarException extends RuntimeException {
    private static final long serialVersionUID = 1;

    GrammarException(String message) {
        super(message);
    }
}
