package dev.baton.hub;

import org.jspecify.annotations.Nullable;

/** The hub refused, or cannot be reached. The message is for the operator: a problem and its remedy. */
public final class HubException extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final String problem;
    private final String remedy;

    HubException(String problem, String remedy) {
        this(problem, remedy, null);
    }

    HubException(String problem, String remedy, @Nullable Throwable cause) {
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
