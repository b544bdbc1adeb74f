package dev.baton.frontend.engines.files;

import tools.jackson.databind.JsonNode;

/**
 * A token that the tokenizer finds by name, before it splits the rest of a text.
 *
 * @param conditional whether finding it depends on the text around it
 */
record AddedToken(int id, String name, boolean control, boolean conditional) {
    /** Far above any real vocabulary. It bounds the memory that a damaged file can claim. */
    static final int MAX_ID = (1 << 21) - 1;

    static AddedToken read(int id, JsonNode entry, ModelFolder folder, ModelFile file) {
        String name = entry.path("content").asString("");
        if (id < 0 || id > MAX_ID || name.isEmpty()) {
            throw folder.damaged(file, "has an added token without a name, or without an id from 0 to " + MAX_ID);
        }
        return new AddedToken(
                id,
                name,
                entry.path("special").asBoolean(false),
                entry.path("single_word").asBoolean(false)
                        || entry.path("normalized").asBoolean(false));
    }

    /** Where two files describe one id, the more careful reading. */
    AddedToken and(AddedToken later) {
        return new AddedToken(id, later.name, control || later.control, conditional || later.conditional);
    }
}
