package dev.baton.frontend.grammar;

import static dev.baton.frontend.grammar.Validator.JSON;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SchemaGrammarTest {
    @TestFactory
    Stream<DynamicTest> permitsWhatIsValidAndNothingElse() {
        return JSON.readTree(getClass().getResourceAsStream("/schemas/examples.json"))
                .valueStream()
                .map(example -> DynamicTest.dynamicTest(example.get("name").asString(), () -> {
                    var grammar = new Gbnf(SchemaGrammar.forSchema(example.get("schema"), Thinking.NONE));
                    assertThat(example.get("accepts").values()).allMatch(value -> grammar.matches(value.toString()));
                    assertThat(example.get("rejects").values()).noneMatch(value -> grammar.matches(value.toString()));
                    var validator = new Validator(example.get("schema"));
                    var random = new Random(1);
                    IntStream.range(0, 300).forEach(i -> validator.assertValid(grammar.sample(random)));
                }));
    }

    @Test
    void whitespaceIsBounded() {
        var grammar = new Gbnf(SchemaGrammar.forAnyObject(Thinking.NONE));

        assertThat(grammar.matches("{\n  \"a\": [\n    1, 2\n  ]\n}")).isTrue();
        assertThat(List.of("{\n\n}", "{\n" + " ".repeat(41) + "}", "{} ")).noneMatch(grammar::matches);
    }

    @ParameterizedTest
    @CsvSource({"0, 249", "1, 251", "250, 750", "2100, 4321"})
    void longLengthsAreExactWithShortRepetitions(int min, int max) {
        String gbnf = convert("{'type': 'string', 'minLength': " + min + ", 'maxLength': " + max + "}");
        var grammar = new Gbnf(gbnf);

        assertThat(gbnf).doesNotContainPattern("[{,]\\d{4}");
        for (int length : new int[] {Math.max(0, min - 1), min, min + 249, (min + max) / 2, max - 1, max, max + 1}) {
            assertThat(grammar.matches('"' + "a".repeat(length) + '"'))
                    .as("length %d", length)
                    .isEqualTo(min <= length && length <= max);
        }
    }

    @Test
    void aFormatWithAGenerousMaximumLengthStillFits() {
        var grammar = new Gbnf(convert("{'type': 'string', 'format': 'uri', 'minLength': 1, 'maxLength': 2083}"));

        assertThat(grammar.matches("\"http://localhost:8000/" + "a".repeat(230) + '"'))
                .isTrue();
    }

    @Test
    void readsOlderDrafts() {
        var grammar = new Gbnf(
                convert(
                        "{'type': 'array', 'additionalItems': false, 'items': "
                                + "[{'type': 'integer', 'minimum': 1, 'exclusiveMinimum': true}, {'type': 'string', 'nullable': true}]}"));

        assertThat(List.of("[2,null]", "[2,\"\"]")).allMatch(grammar::matches);
        assertThat(List.of("[1,null]", "[2,null,3]")).noneMatch(grammar::matches);
    }

    @Test
    void aThinkingModelMayThinkFirst() {
        var open = new Gbnf(SchemaGrammar.forAnyObject(Thinking.OPEN));
        var possible = new Gbnf(SchemaGrammar.forAnyObject(Thinking.POSSIBLE));

        assertThat(open.matches("a < b <</think>\n\n{}")).isTrue();
        assertThat(List.of("{}", "</think>a</think>{}")).noneMatch(open::matches);
        assertThat(List.of("{}", "<think>hm</think>{}")).allMatch(possible::matches);
    }

    @Test
    void thinkingFollowsTheTemplateAndThePromptsEnd() {
        assertThat(Thinking.of("plain", "<think>")).isEqualTo(Thinking.NONE);
        assertThat(Thinking.of("</think>", "assistant\n")).isEqualTo(Thinking.POSSIBLE);
        assertThat(Thinking.of("<think>", "assistant\n<think>\n")).isEqualTo(Thinking.OPEN);
        assertThat(Thinking.of("<think>", "<think>\n\n</think>\n\n")).isEqualTo(Thinking.NONE);
    }

    @ParameterizedTest
    @CsvSource(delimiterString = " => ", quoteCharacter = '`', textBlock = """
            {'items': {'not': {}}} => 'not'
            {'properties': {'a': {'multipleOf': 2}}} => 'multipleOf'
            {'uniqueItems': true} => 'uniqueItems'
            {'oneOf': [{'type': 'integer'}, {'type': 'number'}]} => 'oneOf'
            {'pattern': '(a)\\\\1'} => 'pattern'
            {'pattern': 'a(?=b)'} => 'pattern'
            {'pattern': '^(?!a)b|c'} => 'pattern'
            {'pattern': 'a{3,2}'} => 'pattern'
            {'type': 'text'} => 'type'
            {'minLength': -1} => 'minLength'
            {'required': 'a'} => 'required'
            {'properties': {'a': 1}} => an object or a boolean
            {'$ref': 'other.json'} => '$ref'
            {'$ref': '#/$defs/Gone'} => #/$defs/Gone
            {'anyOf': [{'$ref': '#'}]} => only to itself
            {'type': 'object', 'properties': {'a': {'$ref': '#'}}, 'required': ['a']} => no value satisfies
            {'type': 'string', 'minLength': 3, 'maxLength': 2} => no value satisfies
            {'type': 'array', 'minItems': 1000000} => limit of 100000
            {'type': 'string', 'pattern': 'a.{30}$'} => limit of
            {'type': 'string', 'pattern': '(a{999}){999}'} => limit of 10000
            """)
    void namesWhatItCannotEnforce(String schema, String cause) {
        assertRefused(schema, cause);
    }

    @Test
    void refusesWhatIsTooLarge() {
        var wide = JSON.createObjectNode();
        IntStream.rangeClosed(0, 200).forEach(i -> wide.putObject("p" + i));
        assertRefused("{'properties': " + wide + "}", "200 optional properties");
        assertRefused("{'items': ".repeat(70) + "{}" + "}".repeat(70), "levels of nesting");
        assertRefused("{'enum': [" + "1,".repeat(50_000) + "1]}", "JSON values");
        assertRefused("{'allOf': [" + "{'anyOf': [{}, {}]},".repeat(40) + "{}]}", "steps");
        assertRefused("{'const': '" + "é".repeat(200_000) + "'}", "characters of grammar");
    }

    private static String convert(String schema) {
        return SchemaGrammar.forSchema(JSON.readTree(schema.replace('\'', '"')), Thinking.NONE);
    }

    private static void assertRefused(String schema, String cause) {
        assertThatThrownBy(() -> convert(schema))
                .isInstanceOf(SchemaException.class)
                .hasMessageContaining(cause);
    }
}
