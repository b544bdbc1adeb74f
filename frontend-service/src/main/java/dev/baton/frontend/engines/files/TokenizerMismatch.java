package dev.baton.frontend.engines.files;

/** An engine's ids for a text are not what the model's files lead us to expect. The message quotes none of the text. */
public final class TokenizerMismatch extends RuntimeException {
    private static final long serialVersionUID = 1;

    TokenizerMismatch(String message) {
        super(message);
    }
}
