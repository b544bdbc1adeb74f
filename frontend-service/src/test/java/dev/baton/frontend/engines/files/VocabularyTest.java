package dev.baton.frontend.engines.files;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class VocabularyTest {
    @TempDir
    Path folder;

    private static String[] texts(Vocabulary vocabulary, int from, int to) {
        return IntStream.range(from, to)
                .mapToObj(id -> new String(vocabulary.bytes(id), UTF_8))
                .toArray(String[]::new);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void everyByteHasItsToken(boolean byteLevel) {
        Vocabulary vocabulary = (byteLevel ? TinyTokenizer.byteLevel() : TinyTokenizer.sentencePiece())
                .load(folder)
                .vocabulary();
        for (int id = 0; id < 256; id++) {
            assertThat(vocabulary.bytes(id)).containsExactly((byte) id);
        }
    }

    @Test
    void aByteLevelPieceIsDecodedAndAnAddedTokenIsItsName() {
        Vocabulary vocabulary = TinyTokenizer.byteLevel()
                .piece("ĠcafÃ©Ċ", "")
                .markup("<é>", "  ")
                .control("<｜end▁here｜>")
                .load(folder)
                .vocabulary();
        assertThat(texts(vocabulary, 256, 260)).containsExactly(" café\n", "<é>", "  ", "<｜end▁here｜>");
        assertThat(IntStream.range(-1, 262).filter(vocabulary::isControl)).containsExactly(259);
    }

    @Test
    void sentencePieceSpacesAreRestoredExceptInAControlName() {
        Vocabulary vocabulary = TinyTokenizer.sentencePiece()
                .piece("▁café", "")
                .markup("▁▁")
                .control("<a▁b>")
                .load(folder)
                .vocabulary();
        assertThat(texts(vocabulary, 256, 259)).containsExactly(" café", "  ", "<a▁b>");
    }

    @Test
    void aUnigramVocabularyIsNumberedInOrder() {
        Vocabulary vocabulary = TinyTokenizer.sentencePiece()
                .with("model", "{'vocab': [['▁a', -1.5], ['<0x0A>', 0]], 'byte_fallback': true}")
                .with("decoder", "{'type': 'Metaspace', 'replacement': '▁'}")
                .load(folder)
                .vocabulary();
        assertThat(texts(vocabulary, 0, 2)).containsExactly(" a", "\n");
    }

    @Test
    void anIdWithoutATokenGivesNothing() {
        TinyTokenizer tokenizer = TinyTokenizer.byteLevel();
        tokenizer.file.withObject("/model/vocab").put("ab", 257);
        Vocabulary vocabulary =
                tokenizer.load(folder, "config.json", "{'vocab_size': 320}").vocabulary();
        assertThat(vocabulary.text(new int[] {-1, 256, 257, 258, 319, Integer.MAX_VALUE}))
                .isEqualTo("ab");
    }

    @Test
    void textJoinsBytesAcrossTokensAndMarksThoseThatAreNoCharacter() {
        Vocabulary vocabulary = TinyTokenizer.byteLevel().load(folder).vocabulary();
        assertThat(vocabulary.text(new int[] {' ', 0xC3, 0xA9, 0xC3})).isEqualTo(" é\uFFFD");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            normalizer    | {'type': 'Sequence', 'normalizers': [{'type': 'Prepend'}]} | "a a<s>a"
            pre_tokenizer | {'type': 'Metaspace', 'add_prefix_space': true}            | "a a<s>a"
            pre_tokenizer | {'type': 'Metaspace', 'prepend_scheme': 'first'}           | "a a<s> a"
            pre_tokenizer | {'type': 'Metaspace', 'prepend_scheme': 'never'}           | " a a<s> a"
            normalizer    | {'type': 'Replace'}                                        | " a a<s> a"
            """)
    void textLeavesOutJustTheSpacesThatTokenizingAdds(String section, String json, String expected) {
        TinyTokenizer tokenizer =
                TinyTokenizer.sentencePiece().piece("▁a", " a").control("<s>").with(section, json);
        assertThat(tokenizer.load(folder).vocabulary().text(tokenizer.ids("▁a", "▁a", "<s>", "▁a")))
                .isEqualTo(expected);
    }

    @Test
    void onlyItsOwnTokenizerSpellsTheProbe() {
        TinyTokenizer own = TinyTokenizer.byteLevel().piece("Ġrelay", " relay").piece("ton", "ton");
        TinyTokenizer other = TinyTokenizer.byteLevel().piece("ton", "ton").piece("Ġrelay", " relay");
        Vocabulary vocabulary = own.load(folder).vocabulary();
        int[] ids = own.encode(Vocabulary.PROBE);
        assertThat(vocabulary.spellsProbe(ids)).isTrue();
        assertThat(vocabulary.spellsProbe(own.encode(" " + Vocabulary.PROBE))).isTrue();

        assertThat(vocabulary.spellsProbe(other.encode(Vocabulary.PROBE))).isFalse();
        assertThat(vocabulary.spellsProbe(new int[0])).isFalse();
        assertThat(vocabulary.spellsProbe(
                        IntStream.concat(Arrays.stream(ids), IntStream.of(999)).toArray()))
                .isFalse();
    }
}
