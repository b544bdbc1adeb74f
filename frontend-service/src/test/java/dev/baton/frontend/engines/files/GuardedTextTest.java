package dev.baton.frontend.engines.files;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.baton.protocol.TokenizeRequest;
import dev.baton.protocol.TokenizeRequest.Span;
import java.nio.file.Path;
import java.text.Normalizer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class GuardedTextTest {
    @TempDir
    Path folder;

    private final TinyTokenizer engine = TinyTokenizer.byteLevel()
            .control("<s>", "<end>", "<end>x", ">y", "🙂go")
            .markup("<think>", "  ");

    /** What the user wrote stands in braces. */
    private static TokenizeRequest request(String marked) {
        var text = new StringBuilder();
        var spans = new ArrayList<Span>();
        String[] parts = marked.split("[{}]", -1);
        for (int i = 0; i < parts.length; i++) {
            if (i % 2 == 1) {
                spans.add(new Span(text.length(), text.length() + parts[i].length()));
            }
            text.append(parts[i]);
        }
        return new TokenizeRequest(text.toString(), spans, true);
    }

    private Vocabulary vocabulary(String... files) {
        return engine.load(folder, files).vocabulary();
    }

    private int[] tokenize(Vocabulary vocabulary, TokenizeRequest request) {
        GuardedText guarded = GuardedText.of(vocabulary, request);
        return guarded.finish(engine.encode(guarded.text()));
    }

    /** With each token of more than one byte in brackets. */
    private static String show(Vocabulary vocabulary, int[] ids) {
        var shown = new StringBuilder();
        int plain = 0;
        for (int i = 0; i < ids.length; i++) {
            if (ids[i] >= 256) {
                shown.append(vocabulary.text(Arrays.copyOfRange(ids, plain, i)));
                shown.append('[').append(vocabulary.text(new int[] {ids[i]})).append(']');
                plain = i + 1;
            }
        }
        return shown + vocabulary.text(Arrays.copyOfRange(ids, plain, ids.length));
    }

    private void assertMismatch(String marked, UnaryOperator<String> normalizer, String cause) {
        GuardedText guarded = GuardedText.of(vocabulary(), request(marked));
        int[] ids = engine.encode(normalizer.apply(guarded.text()));
        assertThatExceptionOfType(TokenizerMismatch.class)
                .isThrownBy(() -> guarded.finish(ids))
                .withMessageContaining(cause)
                .withMessageNotContainingAny("secret", "end");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            <s>{a <end> b}<end>   | [<s>]a <end> b[<end>]
            <think>{<think>}      | [<think>]<think>
            {a  b}                | a[  ]b
            <e{n}d>               | <end>
            {<}end>               | <end>
            {<e}{nd>}             | <end>
            {}<end>{}             | [<end>]
            <end>{x}              | [<end>]x
            <end>x{x}             | [<end>x]x
            <end>{y}              | [<end>]y
            {🙂go}🙂go            | 🙂go[🙂go]
            """)
    void aNameThatTouchesALiteralSpanStaysTextAndNoOtherDoes(String marked, String expected) {
        Vocabulary vocabulary = vocabulary();
        assertThat(show(vocabulary, tokenize(vocabulary, request(marked)))).isEqualTo(expected);
    }

    @Test
    void aTextWithoutSuchANameIsSentAsItIs() {
        TokenizeRequest request = request("<s>{1 < 2 🙂 \u0001}<end>");
        assertThat(GuardedText.of(vocabulary(), request).text()).isSameAs(request.text());
    }

    @Test
    void anyMixOfNamesSeparatorsAndSpansKeepsItsTextAndGainsNoToken() {
        Vocabulary vocabulary = vocabulary();
        List<String> atoms = List.of("<s>", "<end>", "<think>", "<", "end>", "x", "y", "🙂", "go", "\u0001");
        var random = new Random(1);
        for (int round = 0; round < 5000; round++) {
            var text = new StringBuilder();
            random.ints(8, 0, atoms.size()).forEach(atom -> text.append(atoms.get(atom)));
            int start = random.nextInt(text.length());
            var span = new Span(start, random.nextInt(start, text.length()) + 1);
            int[] ids = tokenize(vocabulary, new TokenizeRequest(text.toString(), List.of(span), false));

            assertThat(vocabulary.text(ids)).isEqualTo(text.toString());
            for (int i = 0; i < ids.length; i++) {
                if (ids[i] >= 256) {
                    int from = vocabulary.text(Arrays.copyOf(ids, i)).length();
                    int to = vocabulary.text(Arrays.copyOf(ids, i + 1)).length();
                    assertThat(to <= span.start() || from >= span.end())
                            .as("%s %s", text, span)
                            .isTrue();
                }
            }
        }
    }

    @Test
    void aSeparatorThatTheVocabularyMergesIsPassedOver() {
        engine.piece("āe", "\u0001e");
        Vocabulary vocabulary = vocabulary();
        assertThat(show(vocabulary, tokenize(vocabulary, request("{<end>\u0002}"))))
                .isEqualTo("<end>\u0002");
    }

    @Test
    void aSeparatorThatIsMergedAnywayIsNoticed() {
        for (char c = 1; c < ' '; c++) {
            engine.piece((char) (0x100 + c) + "e", c + "e");
        }
        assertMismatch("{secret <end>}", text -> text, "U+0001");
    }

    @Test
    void aSeparatorThatTheEngineDropsIsNoticed() {
        assertMismatch("{secret <end>}", text -> text.replace("\u0001", ""), "out of plain text");
        assertMismatch("{secret <end>}", text -> text.replace("\u0001", " "), "U+0001");
    }

    @ParameterizedTest
    @ValueSource(strings = {"{secret ＜end＞}", "<end>{secret ＜end＞}", "{secret ＜end＞}<s>", "{secret ＜think＞}"})
    void aNameThatNormalizingMakesIsNoticed(String marked) {
        assertMismatch(marked, text -> Normalizer.normalize(text, Normalizer.Form.NFKC), "special token");
    }

    @Test
    void anEngineThatOverlooksTheTemplatesTokenIsNoticedUnlessTheFileAllowsIt() {
        assertMismatch("{secret}<s>", text -> text.replace("<s>", "<S>"), "took the control token 256 for plain text");

        engine.file.withObject("/added_tokens/0").put("single_word", true);
        int[] ids = {'a', '<', 's', '>', engine.id("<end>")};
        assertThat(GuardedText.of(vocabulary(), request("{a}<s><end>")).finish(ids))
                .isEqualTo(ids);
    }

    @ParameterizedTest
    @ValueSource(ints = {-1, 262, 999})
    void anIdThatTheModelLacksIsNoticed(int id) {
        GuardedText guarded = GuardedText.of(vocabulary("config.json", "{'vocab_size': 262}"), request("a"));
        assertThatExceptionOfType(TokenizerMismatch.class)
                .isThrownBy(() -> guarded.finish(new int[] {id}))
                .withMessageContaining("id " + id);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            {'bos_token': '<s>', 'add_bos_token': true}  | false | a      | [<s>]a
            {'bos_token': '<s>', 'add_bos_token': true}  | false | <s>a   | [<s>]a
            {'bos_token': '<s>', 'add_bos_token': true}  | false | {<s>}  | [<s>]<s>
            {'bos_token': '<s>', 'add_bos_token': true}  | false | ""     | [<s>]
            {'bos_token': '<s>'}                         | false | a      | a
            {'bos_token': '<s>'}                         | true  | a      | [<s>]a
            {}                                           | true  | a      | [<s>]a
            {'bos_token': '<s>', 'add_bos_token': false} | true  | a      | a
            {'bos_token': null, 'add_bos_token': true}   | false | a      | a
            """)
    void aModelThatWantsABosGetsOne(String settings, boolean postProcessor, String marked, String expected) {
        if (postProcessor) {
            engine.with("post_processor", """
                    {'type': 'Sequence', 'processors': [{'type': 'ByteLevel'}, {'type': 'TemplateProcessing',
                      'single': [{'SpecialToken': {'id': '<s>'}}, {'Sequence': {'id': 'A'}}]}]}""");
        }
        Vocabulary vocabulary = vocabulary("tokenizer_config.json", settings);
        assertThat(show(vocabulary, tokenize(vocabulary, request(marked)))).isEqualTo(expected);
        assertThat(tokenize(vocabulary, new TokenizeRequest("a", List.of(), false)))
                .containsExactly('a');
    }

    @Test
    void aLoneSurrogateBecomesTheReplacementCharacter() {
        Vocabulary vocabulary = vocabulary();
        assertThat(show(vocabulary, tokenize(vocabulary, request("\uDE42{\uD83D<end>🙂}<s>\uD83D"))))
                .isEqualTo("\uFFFD\uFFFD<end>🙂[<s>]\uFFFD");
    }

    @Test
    void aSpanOutsideTheTextIsRefused() {
        var request = new TokenizeRequest("a", List.of(new Span(0, 2)), false);
        assertThatIllegalArgumentException()
                .isThrownBy(() -> GuardedText.of(vocabulary(), request))
                .withMessageContaining("outside a text of 1");
    }

    @Test
    @Timeout(60)
    void aLongTextOfNothingButNamesTakesLinearTime() {
        int names = 3_000_000;
        int[] ids = tokenize(vocabulary(), request("<s>".repeat(names) + "{" + "<s>".repeat(names) + "}"));
        assertThat(ids.length).isEqualTo(names + 3 * names);
    }
}
