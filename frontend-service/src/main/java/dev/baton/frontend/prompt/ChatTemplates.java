package dev.baton.frontend.prompt;

import dev.baton.frontend.cluster.ModelSettings;
import dev.baton.frontend.cluster.ServedModel;
import dev.baton.frontend.error.ApiException;
import dev.baton.frontend.template.ChatTemplate;
import dev.baton.frontend.tools.ReplyFormat;
import dev.baton.jinja.TemplateException;
import dev.baton.settings.reload.Reloadable;
import java.io.IOException;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.diagnostics.FailureAnalyzedException;
import org.springframework.stereotype.Component;
import org.springframework.util.ConcurrentLruCache;
import tools.jackson.databind.JsonNode;

/** Each model's parsed chat template, or the operator's in its place. */
@Component
final class ChatTemplates implements Reloadable {
    static final String SETTING = "baton.api.chat-template";
    private static final int MAX_CACHED = 32;

    private final ConcurrentLruCache<String, Parsed> bySource = new ConcurrentLruCache<>(MAX_CACHED, Parsed::new);

    private volatile Overrides overrides;

    private record Overrides(@Nullable Parsed ofAll, Map<String, Parsed> byModel) {
        static Overrides load(PromptSettings settings, ModelSettings models) {
            var byModel = new HashMap<String, Parsed>();
            models.models().forEach((name, model) -> {
                if (!model.chatTemplate().isBlank()) {
                    byModel.put(name, read("baton.models." + name + ".chat-template", model.chatTemplate()));
                }
            });
            String file = settings.chatTemplate();
            return new Overrides(file == null || file.isBlank() ? null : read(SETTING, file), byModel);
        }
    }

    /** A template, and the formats that it has been found to write. */
    static final class Parsed {
        private static final int MAX_FORMATS = 16;
        private static final int MAX_SWITCHES = 16;
        private static final int MAX_SWITCH_LENGTH = 64;

        /** These decide whether and how long the model thinks, never how it writes. */
        private static final Set<String> OF_THINKING = Set.of("enable_thinking", "reasoning_effort");

        private final ChatTemplate template;
        private final ConcurrentLruCache<Map<String, JsonNode>, ReplyFormat> formats;

        Parsed(String source) {
            template = ChatTemplate.parse(source);
            formats = new ConcurrentLruCache<>(MAX_FORMATS, switches -> ReplyFormat.of(template, switches));
        }

        ChatTemplate template() {
            return template;
        }

        /** The format under a request's variables, of which a short one that the template names may choose another. */
        ReplyFormat format(Map<String, JsonNode> variables) {
            return formats.get(variables.entrySet().stream()
                    .filter(variable -> variable.getValue().isValueNode()
                            && variable.getValue().asString("").length() <= MAX_SWITCH_LENGTH
                            && variable.getKey().length() <= MAX_SWITCH_LENGTH
                            && !OF_THINKING.contains(variable.getKey()))
                    .limit(MAX_SWITCHES)
                    .filter(variable -> template.source().contains(variable.getKey()))
                    .collect(Collectors.toUnmodifiableMap(Map.Entry::getKey, Map.Entry::getValue)));
        }
    }

    ChatTemplates(PromptSettings settings, ModelSettings models) {
        overrides = Overrides.load(settings, models);
    }

    @Override
    public List<String> follows() {
        return List.of(SETTING, "baton.models");
    }

    @Override
    public Runnable prepare(Edit edit) {
        Overrides next = Overrides.load(edit.bind(PromptSettings.class), edit.bind(ModelSettings.class));
        return () -> overrides = next;
    }

    Parsed of(ServedModel model) {
        Overrides now = overrides;
        Parsed override = now.byModel().getOrDefault(model.name(), now.ofAll());
        if (override != null) {
            return override;
        }
        String source = model.card().chatTemplate();
        if (source == null) {
            throw ApiException.invalid(
                    "messages",
                    "needs a chat template, and this model has none. Use /v1/completions, or set " + SETTING);
        }
        try {
            return bySource.get(source);
        } catch (TemplateException e) {
            throw refusal(e);
        }
    }

    /** A template that fails on one request's data is no fault of the server, and a retry would not help. */
    static ApiException refusal(TemplateException e) {
        String message = e.getMessage();
        return switch (e.kind()) {
            case SYNTAX ->
                new ApiException(
                        500,
                        "invalid_chat_template",
                        null,
                        "The model's chat template cannot be read (" + message + "). Set " + SETTING + ".");
            case LIMIT -> ApiException.pastLimit("messages", "takes the chat template " + message);
            case RAISED, INPUT, FAULT ->
                ApiException.invalid("messages", "cannot be rendered by the chat template: " + message);
        };
    }

    private static Parsed read(String setting, String file) {
        String problem;
        try {
            String source = Files.readString(Path.of(file));
            if (!source.isBlank()) {
                return new Parsed(source.startsWith("\uFEFF") ? source.substring(1) : source);
            }
            problem = "The file is empty";
        } catch (NoSuchFileException | InvalidPathException e) {
            problem = "There is no such file";
        } catch (CharacterCodingException e) {
            problem = "The file is not UTF-8";
        } catch (IOException e) {
            problem = "The file cannot be read (" + e + ")";
        } catch (TemplateException e) {
            problem = "The file is not a valid template (" + e.getMessage() + ")";
        }
        throw new FailureAnalyzedException(
                setting + " is '" + file + "'. " + problem + ".",
                "Name a Jinja file, or leave the setting out to use each model's own template.");
    }
}
