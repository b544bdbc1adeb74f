package dev.baton.frontend.engines.files;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import dev.baton.protocol.ModelCard;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.IntStream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ModelFilesTest {
    private static final String SETTINGS = "tokenizer_config.json";

    @TempDir
    Path folder;

    /** Ids 256 to 258. */
    private final TinyTokenizer tokenizer = TinyTokenizer.byteLevel().control("<s>", "</s>", "<eot>");

    private ModelCard card(String... files) {
        return tokenizer.load(folder, files).card();
    }

    private static void assertRefused(ThrowingCallable load, String... words) {
        assertThatExceptionOfType(ModelFilesException.class)
                .isThrownBy(load)
                .withMessageContainingAll(words)
                .satisfies(e -> assertThat(e.getMessage()).isEqualTo(e.problem() + " " + e.remedy()));
    }

    @Test
    void theTokenizerAloneIsEnough() {
        assertThat(card()).isEqualTo(new ModelCard(null, "", "", 259));
    }

    @Test
    void aSpecialTokenIsNamedByAStringOrAnObject() {
        assertThat(card(SETTINGS, "{'bos_token': '<s>', 'eos_token': {'content': '</s>'}, 'chat_template': 'T'}"))
                .isEqualTo(new ModelCard("T", "<s>", "</s>", 259));
    }

    @Test
    void otherFilesNameWhatTheSettingsLeaveOut() {
        assertThat(card("special_tokens_map.json", "{'eos_token': '<eot>'}", "config.json", "{'bos_token_id': 256}"))
                .isEqualTo(new ModelCard(null, "<s>", "<eot>", 259));
        assertThat(card(SETTINGS, "{'bos_token': null, 'eos_token': '</s>'}"))
                .isEqualTo(new ModelCard(null, "", "</s>", 259));
    }

    @Test
    void theTemplateFileComesBeforeTheSettingsAndThoseBeforeTheProcessorsTemplate() {
        assertThat(card("chat_template.json", "{'chat_template': 'json'}").chatTemplate())
                .isEqualTo("json");
        assertThat(card(SETTINGS, "{'chat_template': 'settings'}").chatTemplate())
                .isEqualTo("settings");
        assertThat(card("chat_template.jinja", "\uFEFFjinja").chatTemplate()).isEqualTo("jinja");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            [{'name': 'rag', 'template': 'R'}, {'name': 'default', 'template': 'D'}]  | D
            [{'name': 'rag', 'template': 'R'}]                                        | R
            [{'name': 'rag', 'template': 'R'}, {'name': 'tool_use', 'template': 'T'}] |
            null                                                                      |
            """)
    void ofNamedTemplatesTheDefaultIsUsed(String templates, String expected) {
        assertThat(card(SETTINGS, "{'chat_template': " + templates + "}").chatTemplate())
                .isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            {'vocab_size': 320, 'time_step_limit': [0, Infinity]} | 320
            {'text_config': {'vocab_size': 384}}                  | 384
            {'vocab_size': 258}                                   | 258
            {'vocab_size': null}                                  | 259
            """)
    void aClientMaySendTheIdsThatTheModelHasRowsFor(String config, int expected) {
        assertThat(card("config.json", config).vocabularySize()).isEqualTo(expected);
    }

    @Test
    void anEndTokenOfAnyFileEndsGeneration() {
        Vocabulary vocabulary = tokenizer
                .load(
                        folder,
                        SETTINGS,
                        "{'eos_token': '</s>'}",
                        "generation_config.json",
                        "{'eos_token_id': [258, 257, -1, 9999]}",
                        "config.json",
                        "{'eos_token_id': 7, 'text_config': {'eos_token_id': [9]}}")
                .vocabulary();
        assertThat(vocabulary.endTokens()).containsExactly(7, 9, 257, 258);
        assertThat(IntStream.range(-1, 300).filter(vocabulary::endsGeneration)).containsExactly(7, 9, 257, 258);
    }

    @Test
    void theSettingsAddTokensAndMakeControlTokensOfThoseWithARole() {
        Vocabulary vocabulary = tokenizer
                .piece("<unk>", "")
                .markup("<late>")
                .load(folder, SETTINGS, """
                        {'unk_token': '<unk>', 'pad_token': '!', 'added_tokens_decoder': {
                          '260': {'content': '<late>', 'special': true}, '261': {'content': '<new>', 'special': false}}}""")
                .vocabulary();
        assertThat(vocabulary.text(new int[] {259, 260, 261})).isEqualTo("<unk><late><new>");
        assertThat(IntStream.range(0, 300).filter(vocabulary::isControl)).containsExactly(256, 257, 258, 259, 260);
    }

    @Test
    void theDigestFollowsTheContentsAndNotThePlace(@TempDir Path elsewhere) {
        String digest = tokenizer.load(folder, SETTINGS, "{}").digest();
        assertThat(tokenizer.load(elsewhere, SETTINGS, "{}", "README.md", "x").digest())
                .isEqualTo(digest);
        assertThat(tokenizer.load(elsewhere, SETTINGS, "{ }").digest()).isNotEqualTo(digest);
    }

    @Test
    void aMissingTokenizerIsRefusedWithWhatIsThereInstead() throws IOException {
        assertRefused(() -> ModelFiles.load(folder.toString()), folder + " has no tokenizer.json.");
        Files.createFile(folder.resolve("tiktoken.model"));
        assertRefused(() -> ModelFiles.load(folder.toString()), "no tokenizer.json", "tiktoken.model", "Convert");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            tokenizer.json        | version https://git-lfs.github.com/spec/v1    | git lfs pull
            chat_template.jinja   | version https://git-lfs.github.com/spec/v1    | git lfs pull
            tokenizer.json        | <html>                                        | is not JSON
            tokenizer.json        | {'model': {'vocab': {'a': 0,                  | is not JSON
            tokenizer.json        | {'model': {'vocab': [['a', 0]                 | is not JSON
            tokenizer.json        | ""                                            | is not a JSON object
            tokenizer.json        | {'model': null}                               | has no vocabulary
            tokenizer.json        | {'model': {'vocab': {'a': 2000000000}}}       | without an id
            tokenizer.json        | {'model': {'vocab': {'a': 'b'}}}              | without an id
            tokenizer_config.json | {'added_tokens_decoder': {'x': {'content': 'a'}}} | added token
            config.json           | []                                            | is not a JSON object
            """)
    void aBadFileIsRefusedByNameAndCause(String file, String contents, String cause) {
        assertRefused(() -> card(file, contents), file + " of " + folder, cause);
    }

    @Test
    void aLinkToNowhereIsNotTakenForAnAbsentFile() throws IOException {
        Files.createSymbolicLink(folder.resolve(SETTINGS), folder.resolve("../blobs/gone"));
        assertRefused(this::card, SETTINGS, "cannot be read", "link");
    }

    @Test
    void aHugeFileIsNotRead() throws IOException {
        try (var file = new RandomAccessFile(folder.resolve("config.json").toFile(), "rw")) {
            file.setLength(9 << 20);
        }
        assertRefused(this::card, "config.json", "the limit is 8 MiB");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "null",
                "{'type': 'WordPiece'}",
                "{'type': 'Sequence', 'decoders': [{'type': 'ByteLevel'}, {'type': 'CTC'}]}",
                "{'type': 'Replace', 'pattern': {'String': 'x'}, 'content': ' '}",
                "{'type': 'Sequence', 'decoders': [{'type': 'Metaspace', 'replacement': '▁'}, {'type': 'Strip'}]}"
            })
    void anotherDecoderIsRefused(String decoder) {
        assertRefused(
                () -> TinyTokenizer.sentencePiece().with("decoder", decoder).load(folder),
                "tokenizer.json",
                "its decoder is",
                "byte-level BPE");
    }

    @Test
    void sentencePieceWithoutByteFallbackIsRefused() {
        tokenizer.with("decoder", "{'type': 'Metaspace', 'replacement': '▁'}");
        assertRefused(this::card, "[Metaspace], without byte fallback");
    }
}
