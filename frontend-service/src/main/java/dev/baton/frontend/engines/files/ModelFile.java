package dev.baton.frontend.engines.files;

/** The files that are read, and so the only ones that are downloaded. Only the tokenizer must be there. */
enum ModelFile {
    /** Read as a stream. The others are read whole. */
    TOKENIZER("tokenizer.json", 128),
    TOKENIZER_CONFIG("tokenizer_config.json", 8),
    SPECIAL_TOKENS("special_tokens_map.json", 8),
    TEMPLATE("chat_template.jinja", 8),
    TEMPLATE_JSON("chat_template.json", 8),
    GENERATION_CONFIG("generation_config.json", 8),
    CONFIG("config.json", 8);

    final String fileName;
    private final int maxMebibytes;

    ModelFile(String fileName, int maxMebibytes) {
        this.fileName = fileName;
        this.maxMebibytes = maxMebibytes;
    }

    void requireWithinLimit(long bytes, String owner) {
        if (bytes > (long) maxMebibytes << 20) {
            throw new ModelFilesException(
                    "%s of %s has %d bytes; the limit is %d MiB.".formatted(fileName, owner, bytes, maxMebibytes),
                    "Check that it is the model's own file.");
        }
    }
}
