package dev.baton.frontend.grammar;

/** A schema cannot be enforced. The message is for the client, and names the keyword or the limit. */
public final class SchemaException extends RuntimeException {
    private static final long serialVersionUID = 1;

    public SchemaException(String message) {
        super(message);
    }

    static SchemaException unsupported(String keyword, String circumstance) {
        return new SchemaException(("the schema keyword '" + keyword + "' is not supported " + circumstance).strip());
    }

    static SchemaException invalid(String keyword, String requirement) {
        return new SchemaException("the schema keyword '" + keyword + "' must be " + requirement);
    }

    static SchemaException limit(String what, int limit) {
        return new SchemaException("the schema is over the limit of " + limit + " " + what);
    }
}
