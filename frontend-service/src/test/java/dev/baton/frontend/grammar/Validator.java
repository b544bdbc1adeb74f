package dev.baton.frontend.grammar;

import static org.assertj.core.api.Assertions.assertThat;

import com.networknt.schema.Schema;
import com.networknt.schema.SchemaRegistry;
import com.networknt.schema.SpecificationVersion;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** An independent judge of whether JSON satisfies a schema. */
public final class Validator {
    /** Exact decimals, since a double would blur the bounds under test. */
    public static final JsonMapper JSON = JsonMapper.builder()
            .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS, DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
            .build();

    private static final SchemaRegistry REGISTRY =
            SchemaRegistry.withDefaultDialect(SpecificationVersion.DRAFT_2020_12);

    private final Schema schema;

    public Validator(JsonNode schema) {
        this.schema = REGISTRY.getSchema(schema);
    }

    public void assertValid(String json) {
        var errors = schema.validate(
                JSON.readTree(json),
                context -> context.executionConfig(config -> config.formatAssertionsEnabled(true)));
        assertThat(errors).as("%s against %s", json, schema.getSchemaNode()).isEmpty();
    }
}
