package dev.baton.frontend.engines.files;

import tools.jackson.databind.JsonNode;

/** Where a tokenizer puts a space that the text did not have, as SentencePiece does. */
enum LeadingSpace {
    NEVER,
    AT_THE_START,
    /** At the start, and after each added token. */
    EVERY_PART;

    /** Of one step of the normalizer or the pre-tokenizer. */
    static LeadingSpace addedBy(JsonNode step) {
        return switch (step.path("type").asString("")) {
            case "Prepend" -> EVERY_PART;
            case "ByteLevel" -> step.path("add_prefix_space").asBoolean(false) ? EVERY_PART : NEVER;
            case "Metaspace" ->
                step.path("add_prefix_space").asBoolean(true)
                        ? ofScheme(step.path("prepend_scheme").asString("always"))
                        : NEVER;
            default -> NEVER;
        };
    }

    private static LeadingSpace ofScheme(String scheme) {
        return switch (scheme) {
            case "never" -> NEVER;
            case "first" -> AT_THE_START;
            default -> EVERY_PART;
        };
    }
}
