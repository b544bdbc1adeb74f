package dev.baton.frontend.tools;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.frontend.grammar.Gbnf;
import dev.baton.frontend.grammar.Thinking;
import dev.baton.frontend.grammar.Validator;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;

class ToolPropertiesTest {
    private static final String[] PIECES = {
        "<think>",
        "</think>",
        "<tool_call>",
        "</tool_call>",
        "<|python_tag|>",
        "[TOOL_CALLS]",
        "[ARGS]",
        "<function=f>",
        "</function>",
        "<parameter=s>",
        "<parameter=n>",
        "</parameter>",
        "{\"name\": \"f\", \"arguments\": {",
        "{\"name\": \"f\"",
        "{\"arguments\": ",
        "{",
        "}",
        "}}",
        "[",
        "]",
        "\"",
        "\\",
        ",",
        ";",
        "<",
        " ",
        "\n",
        "f",
        "1",
        "🙂",
        "<tool_call>{\"name\": \"f\", \"arguments\": {",
        "<tool_call><function=f>",
        "[TOOL_CALLS]f[ARGS]{",
        "[TOOL_CALLS]["
    };

    @Property(seed = "1", tries = 3000)
    void chunkingNeverChangesTheReply(
            @ForAll("replies") String text, @ForAll ToolFormat format, @ForAll Thinking thinking, @ForAll long seed) {
        assertThat(Reply.parse(thinking, format, cut(text, new Random(seed))))
                .isEqualTo(Reply.parse(thinking, format, List.of(text)));
    }

    @Property(seed = "2", tries = 3000)
    void noTextIsLost(@ForAll("replies") String text, @ForAll ToolFormat format) {
        Reply reply = Reply.parse(Thinking.NONE, format, List.of(text));

        if (reply.calls().isEmpty()) {
            assertThat(reply.content()).isEqualTo(text);
        } else {
            assertThat(emoji(reply.content() + reply.calls())).isEqualTo(emoji(text));
        }
    }

    @Property(seed = "3", tries = 500)
    void whateverTheGrammarForcesParsesIntoValidCalls(
            @ForAll ToolFormat format, @ForAll Thinking thinking, @ForAll boolean parallel, @ForAll long seed) {
        var random = new Random(seed);
        String text = new Gbnf(ToolGrammar.requiring(format, Reply.TOOLS, parallel, thinking)).sample(random);

        Reply reply = Reply.parse(thinking, format, cut(text, random));

        assertThat(reply.content()).as(text).isEmpty();
        assertThat(reply.calls()).as(text).hasSizeBetween(1, parallel ? Integer.MAX_VALUE : 1);
        for (String call : reply.calls()) {
            Tool tool = Reply.TOOLS.get(call.startsWith("f{") ? 0 : 1);
            new Validator(tool.parameters())
                    .assertValid(call.substring(tool.name().length()));
        }
    }

    @Provide
    Arbitrary<String> replies() {
        return Arbitraries.of(PIECES).list().ofMaxSize(14).map(pieces -> String.join("", pieces));
    }

    private static long emoji(String text) {
        return text.codePoints().filter(Character::isSupplementaryCodePoint).count();
    }

    private static List<String> cut(String text, Random random) {
        var chunks = new ArrayList<String>();
        for (int from = 0; from < text.length(); ) {
            int to = Math.min(text.length(), from + random.nextInt(6));
            chunks.add(text.substring(from, to));
            from = to;
        }
        return chunks;
    }
}
