package dev.baton.frontend.template;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.baton.frontend.template.jinja.Template;
import dev.baton.frontend.template.jinja.TemplateException;
import dev.baton.frontend.template.jinja.TemplateException.Kind;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Clock;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.json.JsonMapper;

class ChatTemplateTest {
    private static final JsonMapper JSON = new JsonMapper();
    private static final String CALL_AND_RESULT = """
            [{"role": "user", "content": "Rain?"},
             {"role": "assistant", "content": null, "tool_calls": [
               {"id": "call_abcdefghijkl", "function": {"name": "weather", "arguments": "{\\"city\\":\\"Oslo\\"}"}}]},
             {"role": "tool", "tool_call_id": "call_abcdefghijkl", "content": "Dry"}]""";

    @ParameterizedTest
    @CsvSource(delimiterString = " => ", quoteCharacter = '`', textBlock = """
            '<|' + m.role + '|>' + m.content + eos_token => <|user|>« a,B »</s>
            ('<' ~ m.content ~ '>')[:3] => <« a»
            ('<' ~ m.content)[::-1] => « B,a »<
            ('<' ~ m.content) | trim | upper => <« A,B»
            m.content.split(',') | map('trim') | join('|') => «a»|«B»
            m.content.strip().replace(',', '<sep>') => «a»<sep>«B»
            '<x>'.replace('x', m.content) | title => <« A,b »>
            {'own': m.content} | tojson => {"own": "« a,B »"}
            extra | tojson => «{"k": ["v", 1]}»
            extra => {'«k»': ['«v»', 1]}
            '<%s>' % m.content ~ '<{}>'.format(extra.k[0]) => <« a,B »><«v»>
            m.content | list | select('ne', ' ') | join('.') => «a».«,».«B»
            """)
    void tracksTheRequestsTextThroughAnExpression(String expression, String expected) {
        var template = ChatTemplate.parse(
                "{% set m = messages[0] %}{% macro f() %}{{ " + expression + " }}{% endmacro %}{{ f() }}");
        var kwargs = Map.of("extra", JSON.readTree("{\"k\": [\"v\", 1]}"));
        var messages = List.of(Map.of("role", "user", "content", " a,B "));

        RenderedPrompt prompt = template.render(new ChatInput(messages, List.of(), "", "</s>", true, kwargs));

        var shown = new StringBuilder(prompt.text());
        for (int i = prompt.requestSpans().size() - 1; i >= 0; i--) {
            var span = prompt.requestSpans().get(i);
            shown.insert(span.end(), '»').insert(span.start(), '«');
        }
        assertThat(shown).hasToString(expected);
    }

    @Test
    void developerBecomesSystemUnlessTheTemplateKnowsIt() {
        String messages = "[{\"role\": \"developer\", \"content\": \"Be brief\"}]";

        assertThat(render("{{ messages[0].role }}", messages)).isEqualTo("system");
        assertThat(render("{{ messages[0].role == 'developer' }}", messages)).isEqualTo("True");
    }

    @Test
    void joinsTextPartsAndDropsNullFields() {
        String messages = """
                [{"role": "user", "name": null, "tool_calls": [],
                  "content": [{"type": "text", "text": "a"}, {"type": "text", "text": "b"}]}]""";

        assertThat(render("{{ messages[0] }}", messages)).isEqualTo("{'role': 'user', 'content': 'a\\nb'}");
    }

    @Test
    void refusesAnImage() {
        assertFails(
                Kind.INPUT,
                "only text parts",
                () -> render("", "[{\"role\": \"user\", \"content\": [{\"type\": \"image_url\"}]}]"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"headers", "thinking", "brackets", "channels"})
    void aCallAsClientsSendItReachesThePrompt(String name) throws IOException {
        String prompt = render(Files.readString(SameAsJinja2Test.OWN.resolve(name + ".jinja")), CALL_AND_RESULT);

        assertThat(prompt).contains("weather", "Oslo", "Dry").doesNotContain("None", "\\\"");
    }

    @Test
    void aTemplateThatWantsNullContentAndTextArgumentsGetsThem() {
        String source = "{% for m in messages if m.content is none %}{% set f = m.tool_calls[0].function %}"
                + "{{ f.name + f.arguments }}{% endfor %}";

        assertThat(render(source, CALL_AND_RESULT.replace("null", "\"\""))).isEqualTo("weather{\"city\":\"Oslo\"}");
    }

    @Test
    void aShortenedIdStillPairsTheCallWithItsResult() throws IOException {
        String prompt = render(Files.readString(SameAsJinja2Test.OWN.resolve("brackets.jinja")), CALL_AND_RESULT);

        assertThat(prompt).containsPattern("\"id\": \"(\\w{9})\"}]\\[RESULT \\1]");
    }

    @Test
    void aTemplateThatAlwaysListsToolsGetsAnEmptyList() {
        assertThat(render("{% for tool in tools %}{% endfor %}ok", "[]")).isEqualTo("ok");
    }

    @Test
    void knowsWhatATemplateLeavesOut() {
        var full = ChatTemplate.parse("{{ tools }}{{ messages }}");
        var bare = ChatTemplate.parse("{{ messages[-1].content }}");

        assertThat(List.of(full.showsTools(), full.showsSystemMessage())).containsOnly(true);
        assertThat(List.of(bare.showsTools(), bare.showsSystemMessage())).containsOnly(false);
    }

    @ParameterizedTest
    @ValueSource(strings = {"messages", "bos_token", "raise_exception"})
    void kwargsCannotReplaceWhatTheServerSets(String name) {
        var input = new ChatInput(List.of(), List.of(), "", "", true, Map.of(name, "x"));

        assertFails(Kind.INPUT, name, () -> ChatTemplate.parse("").render(input));
    }

    @Test
    void tellsATemplatesOwnRefusalFromAFault() {
        assertFails(Kind.RAISED, "Not like that", () -> render("{{ raise_exception('Not like that') }}", "[]"));
        assertFails(Kind.FAULT, "line 2: 'nobody' is undefined", () -> render("\n{{ nobody.name }}", "[]"));
    }

    @ParameterizedTest
    @CsvSource(delimiterString = " => ", quoteCharacter = '`', textBlock = """
            {% include 'other' %} => SYNTAX => include
            {% for a in [] recursive %}{% endfor %} => SYNTAX => recursive
            {% break %} => SYNTAX => outside a loop
            {{ 'a' | wordwrap }} => FAULT => wordwrap
            {{ 'a'.zfill(3) }} => FAULT => zfill
            {{ '%5s' % 'a' }} => FAULT => %5
            {{ ''.getClass() }} => FAULT => getClass
            {{ 'abc' * 9999999 }} => LIMIT => characters in a string
            {{ range(9999999999) | length }} => LIMIT => items
            {{ 9 ** 9999999999 }} => LIMIT => bits
            {% macro m() %}{{ [m()] }}{% endmacro %}{{ m() }} => LIMIT => nesting
            {% set r = range(99999) %}{% for a in r %}{% for b in r %}{% break %}{% endfor %}{% endfor %} => LIMIT => steps
            {% set s = 'a' * 9999 %}{% for a in range(9999) %}{{ s }}{% endfor %} => LIMIT => characters in a string
            {% set s = 'a' * 999999 %}{% for a in range(999) %}{% set t = s + s %}{% endfor %} => LIMIT => built in all
            {% set n = namespace(l=[]) %}{% for a in range(99) %}{% set n.l = [n.l, n.l] %}{% endfor %}{{ n.l == n.l }} => LIMIT => steps
            {% set n = namespace(l=[]) %}{% for a in range(9999) %}{% set n.l = [n.l] %}{% endfor %}{{ n.l | tojson }} => LIMIT => nesting
            """)
    void namesWhatItWillNotDo(String source, Kind kind, String cause) {
        assertFails(kind, cause, () -> Template.parse(source).render(Map.of(), Clock.systemUTC()));
    }

    @Test
    void deepSourceDoesNotOverflowTheStack() {
        assertFails(Kind.SYNTAX, "nested", () -> render("{{ " + "(".repeat(50_000) + " }}", "[]"));
        assertFails(Kind.SYNTAX, "nested", () -> render("{% if a %}".repeat(50_000), "[]"));
        assertFails(Kind.LIMIT, "nesting", () -> render("{{ a" + "|trim".repeat(50_000) + " }}", "[]"));
    }

    private static String render(String source, String messages) {
        var input = new ChatInput(JSON.readTree(messages).valueStream().toList(), List.of(), "", "", true, Map.of());
        return ChatTemplate.parse(source).render(input).text();
    }

    private static void assertFails(Kind kind, String cause, Runnable action) {
        assertThatThrownBy(action::run)
                .hasMessageContaining(cause)
                .isInstanceOfSatisfying(
                        TemplateException.class, e -> assertThat(e.kind()).isEqualTo(kind));
    }
}
