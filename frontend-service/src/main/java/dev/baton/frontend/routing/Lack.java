package dev.baton.frontend.routing;

/**
 * An option that an engine cannot honour.
 *
 * @param param the request's field
 * @param reason follows that field's name in a sentence
 */
public record Lack(String param, String reason) {
    public static Lack underGrammar(String param) {
        return new Lack(
                param, "cannot be combined with a grammar, a schema or a required tool call on this model's engine");
    }
}
