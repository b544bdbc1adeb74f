package dev.baton.frontend.engines.files;

import org.jspecify.annotations.Nullable;

/** A model's files cannot be used. The message is for the operator: a problem and its remedy. */
public final class ModelFilesException extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final String problem;
    private final String remedy;

    public ModelFilesException(String problem, String remedy) {
        this(problem, remedy, null);
    }

    public ModelFilesException(String problem, String remedy, @Nullable Throwable cause) {
        super(problem + " " + remedy, cause);
        this.problem = problem;
        this.remedy = remedy;
    }

    public String problem() {
        return problem;
    }

    public String remedy() {
        return remedy;
    }
}
