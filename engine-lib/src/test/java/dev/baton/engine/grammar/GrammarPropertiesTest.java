package dev.baton.engine.grammar;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.List;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.statistics.Statistics;

class GrammarPropertiesTest {
    @Provide
    Arbitrary<String> texts() {
        Arbitrary<String> syntax = Arbitraries.of(
                "\na ::= ",
                " root ",
                " a ",
                "\"x\"",
                "\"",
                "[a-z]",
                "[",
                "]",
                "^",
                "-",
                "(",
                ")",
                "|",
                "*",
                "+",
                "?",
                "{",
                "}",
                ",",
                "2",
                "{0,9}",
                ".",
                "<",
                ">",
                "!",
                "\\",
                "\\u",
                "\\x4",
                "#",
                "\n",
                "\r",
                " ",
                "::=");
        Arbitrary<String> part =
                Arbitraries.oneOf(syntax, syntax, syntax, Arbitraries.strings().ofMaxLength(3));
        return Arbitraries.oneOf(
                Arbitraries.strings(), part.list().ofMaxSize(10).map(parts -> "root ::= . " + String.join("", parts)));
    }

    @Property(seed = "1", tries = 5000)
    void anyTextIsRefusedWithAReasonOrPrintsAsAValidGrammar(@ForAll("texts") String text) {
        Grammar grammar = null;
        try {
            grammar = Grammar.parse(text, name -> 1);
        } catch (GrammarException e) {
            assertThat(e).hasMessageStartingWith("The grammar");
        }
        Statistics.collect(grammar != null);
        Statistics.coverage(coverage -> coverage.check(true).count(count -> count > 100));
        if (grammar != null) {
            Grammar printed = Grammar.parse("root ::= " + Grammar.PRINTED_ROOT + "\n" + grammar.print(), name -> 1);
            assertThat(new GrammarCursor(printed).isComplete()).isEqualTo(new GrammarCursor(grammar).isComplete());
        }
    }

    @Provide
    Arbitrary<List<Integer>> bytes() {
        return Arbitraries.of(0x41, 0x80, 0x8F, 0x90, 0x9F, 0xA0, 0xBF, 0xC1, 0xC2, 0xE0, 0xED, 0xF0, 0xF4, 0xF5, 0xFF)
                .list()
                .ofMaxSize(4);
    }

    @Property(seed = "1", tries = 60_000)
    void anyCharacterMeansExactlyValidUtf8(@ForAll("bytes") List<Integer> values) {
        var cursor = new GrammarCursor(Grammar.parse("root ::= .*", name -> -1));
        ByteBuffer bytes = ByteBuffer.allocate(values.size());
        boolean matches = true;
        for (int value : values) {
            byte[] piece = {(byte) value};
            bytes.put(piece);
            matches = matches && cursor.permits(0, piece, false);
            if (matches) {
                cursor.accept(0, piece);
            }
        }
        assertThat(matches && cursor.isComplete()).isEqualTo(isUtf8(bytes.flip()));
    }

    private static boolean isUtf8(ByteBuffer bytes) {
        try {
            UTF_8.newDecoder().decode(bytes);
            return true;
        } catch (CharacterCodingException e) {
            return false;
        }
    }
}
