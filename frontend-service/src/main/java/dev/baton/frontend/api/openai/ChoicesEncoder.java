package dev.baton.frontend.api.openai;

import dev.baton.frontend.access.RequestIds;
import dev.baton.frontend.api.Completion;
import dev.baton.frontend.api.Encoder;
import dev.baton.frontend.api.Events;
import dev.baton.frontend.error.ApiException;
import dev.baton.frontend.error.ErrorReply;
import dev.baton.frontend.output.Delta;
import dev.baton.frontend.output.Ending;
import dev.baton.frontend.output.Usage;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonGenerator;

/** The reply of a chat or a text completion. */
final class ChoicesEncoder implements Encoder {
    private static final String DONE = "[DONE]";
    private static final Delta NOTHING = new Delta(List.of(), null, null);

    private final Dialect dialect;
    private final Completion completion;
    private final boolean includeUsage;
    private final boolean liveReport;
    private final String id;
    private final long created = Instant.now().getEpochSecond();

    /** How many choices have had a chunk. */
    private int opened;

    /** For each choice, how many stages its last live report had. */
    private final Map<Integer, Integer> reportedStages = new HashMap<>();

    /** @param liveReport a stream also reports when a worker takes a choice up, for a client that may not see its end */
    ChoicesEncoder(Dialect dialect, Completion completion, boolean includeUsage, boolean liveReport) {
        this.dialect = dialect;
        this.completion = completion;
        this.includeUsage = includeUsage;
        this.liveReport = liveReport;
        this.id = dialect.idPrefix() + RequestIds.fresh();
    }

    /**
     * A choice's role goes with its first delta, since a chunk of its own would pass for the first token. But clients
     * append each new choice to a list, so one that is overtaken is opened empty.
     */
    @Override
    public void write(int choice, Delta delta, Events out) {
        while (opened < choice) {
            chunk(opened++, NOTHING, Dialect.Part.FIRST_CHUNK, out);
        }
        chunk(choice, delta, choice < opened ? Dialect.Part.LATER_CHUNK : Dialect.Part.FIRST_CHUNK, out);
        opened = Math.max(opened, choice + 1);
    }

    @Override
    public void end(Events out) {
        if (includeUsage) {
            out.data(json -> writeUsage(openChoices(json, true).writeEndArray()).writeEndObject());
        }
        out.line(DONE);
    }

    @Override
    public void fail(ApiException failure, Events out) {
        out.data(json -> json.writeTree(ErrorReply.of(failure)));
        out.line(DONE);
    }

    @Override
    public byte[] whole(List<Delta> choices) {
        return Encoder.body(json -> {
            openChoices(json, false);
            for (int choice = 0; choice < choices.size(); choice++) {
                writeChoice(json, choice, choices.get(choice), Dialect.Part.WHOLE);
            }
            writeUsage(json.writeEndArray()).writeName("baton").writeTree(completion.report(0));
            json.writeEndObject();
        });
    }

    private void chunk(int choice, Delta delta, Dialect.Part part, Events out) {
        out.data(json -> {
            writeChoice(openChoices(json, true), choice, delta, part);
            json.writeEndArray();
            if (delta.ending() != null || (liveReport && noteNewStage(choice))) {
                json.writeName("baton").writeTree(completion.report(choice));
            }
            json.writeEndObject();
        });
    }

    private boolean noteNewStage(int choice) {
        int stages = completion.stages(choice);
        boolean isNew = stages > reportedStages.getOrDefault(choice, 0);
        reportedStages.put(choice, stages);
        return isNew;
    }

    private JsonGenerator openChoices(JsonGenerator json, boolean streamed) {
        return json.writeStartObject()
                .writeStringProperty("id", id)
                .writeStringProperty("object", dialect.objectName(streamed))
                .writeNumberProperty("created", created)
                .writeStringProperty("model", completion.model())
                .writeArrayPropertyStart("choices");
    }

    private void writeChoice(JsonGenerator json, int choice, Delta delta, Dialect.Part part) {
        json.writeStartObject().writeNumberProperty("index", choice);
        dialect.write(json, delta, part);
        json.writeStringProperty("finish_reason", finishReason(delta.ending())).writeEndObject();
    }

    private static @Nullable String finishReason(@Nullable Ending ending) {
        if (ending == null) {
            return null;
        }
        return switch (ending.reason()) {
            case END_OF_TURN, STOP_STRING -> "stop";
            case CALLS -> "tool_calls";
            case LENGTH -> "length";
        };
    }

    private JsonGenerator writeUsage(JsonGenerator json) {
        Usage usage = completion.usage();
        return json.writeObjectPropertyStart("usage")
                .writeNumberProperty("prompt_tokens", usage.promptTokens())
                .writeNumberProperty("completion_tokens", usage.completionTokens())
                .writeNumberProperty("total_tokens", usage.promptTokens() + usage.completionTokens())
                .writeObjectPropertyStart("prompt_tokens_details")
                .writeNumberProperty("cached_tokens", usage.cachedTokens())
                .writeEndObject()
                .writeEndObject();
    }
}
