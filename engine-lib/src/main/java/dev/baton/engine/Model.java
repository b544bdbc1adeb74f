package dev.baton.engine;

import static java.util.stream.Collectors.joining;

import dev.baton.engine.binding.NativeModel;
import java.util.Map;

/** Loaded weights. Safe for any thread. Close its contexts and samplers before it. */
public final class Model implements AutoCloseable {
    private final String name;
    private final NativeModel model;
    private final BuildInfo build;
    private final Vocabulary vocabulary;
    private final ModelInfo info;
    private final Tokenizer tokenizer;
    private boolean closed;

    Model(String name, NativeModel model, BuildInfo build) {
        this.build = build;
        this.name = name;
        this.model = model;
        this.vocabulary = new Vocabulary(model);
        this.info = describe(model, vocabulary);
        this.tokenizer = new Tokenizer(model, vocabulary, info);
    }

    private static ModelInfo describe(NativeModel model, Vocabulary vocabulary) {
        Map<String, String> metadata = model.metadata();
        String rope = metadata.entrySet().stream()
                .filter(entry -> entry.getKey().contains(".rope."))
                .map(entry -> entry.getKey().replaceFirst(".*\\.rope\\.", "") + "=" + entry.getValue())
                .collect(joining(","));
        int bos = vocabulary.contains(model.bos()) ? model.bos() : -1;
        int eos = vocabulary.contains(model.eos()) ? model.eos() : -1;
        return new ModelInfo(
                metadata.getOrDefault("general.architecture", ""),
                vocabulary.size(),
                model.trainedContext(),
                model.isRecurrent(),
                model.isHybrid(),
                model.slidingWindow(),
                rope,
                metadata.get("tokenizer.chat_template"),
                bos,
                bos < 0 ? "" : vocabulary.text(bos),
                eos,
                eos < 0 ? "" : vocabulary.text(eos),
                bos >= 0 && model.addsBos());
    }

    static EngineException notGenerative(String name) {
        return new EngineException(
                name + " is not a model that generates text token by token.", "Choose a decoder-only language model.");
    }

    public ModelInfo info() {
        return info;
    }

    public Vocabulary vocabulary() {
        return vocabulary;
    }

    public Tokenizer tokenizer() {
        return tokenizer;
    }

    /** Allocates a KV cache, warms the model up, and logs the KV bytes per token and in all. */
    public synchronized Context newContext(ContextOptions options) {
        if (closed) {
            throw new IllegalStateException("The model is closed");
        }
        return new LlamaContext(name, model, info, vocabulary, options, BatchPadding.of(build, options));
    }

    @Override
    public synchronized void close() {
        if (!closed) {
            closed = true;
            tokenizer.stop();
            model.close();
        }
    }
}
