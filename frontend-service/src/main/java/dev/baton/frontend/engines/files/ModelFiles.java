package dev.baton.frontend.engines.files;

import dev.baton.hub.Hub;
import dev.baton.hub.ProgressBar;
import dev.baton.protocol.ModelCard;

/**
 * A model's template and tokens, read from the files that transformers saves beside its weights.
 *
 * @param digest the SHA-256 of those files, the same wherever they came from. It says nothing of the weights
 */
public record ModelFiles(ModelCard card, Vocabulary vocabulary, String digest) {

    /**
     * Blocks, and may download. Throws {@link ModelFilesException}.
     *
     * @param source a folder, {@code hf:OWNER/REPO}, or {@code OWNER/REPO} if there is no such folder
     */
    public static ModelFiles load(String source) {
        return load(source, Hub.fromEnvironment(new ProgressBar(System.err, false)));
    }

    static ModelFiles load(String source, Hub hub) {
        ModelFolder folder = new ModelSource(source, hub).open();
        TokenizerFile tokenizer = TokenizerFile.read(folder);
        var settings = new ModelConfig(folder);
        var vocabulary = new Vocabulary(new TokenTable(tokenizer, settings));
        var card =
                new ModelCard(settings.chatTemplate(), vocabulary.bosText(), vocabulary.eosText(), vocabulary.size());
        return new ModelFiles(card, vocabulary, folder.digest());
    }
}
