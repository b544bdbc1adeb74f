package dev.baton.worker.model;

import dev.baton.engine.Context;
import dev.baton.engine.ContextOptions;
import dev.baton.engine.EngineException;
import dev.baton.engine.GpuOptions;
import dev.baton.engine.Llama;
import dev.baton.engine.Model;
import dev.baton.engine.ModelFiles;
import dev.baton.engine.ModelInfo;
import dev.baton.engine.source.ModelResolver;
import dev.baton.protocol.Fingerprint;
import dev.baton.protocol.ModelCard;
import dev.baton.protocol.WorkerApi;
import dev.baton.worker.binding.MallocMemory;
import dev.baton.worker.kv.BlockCache;
import dev.baton.worker.kv.KvLedger;
import dev.baton.worker.kv.KvStore;
import dev.baton.worker.settings.WorkerSettings;
import java.util.Locale;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The model that a worker serves, with its context and caches.
 *
 * @param contextLimit the most tokens that one request may use
 */
public record LoadedModel(String name, Model model, KvStore store, Fingerprint fingerprint, int contextLimit) {
    private static final Logger log = LoggerFactory.getLogger(LoadedModel.class);

    public static LoadedModel load(WorkerSettings settings) {
        WorkerSettings.Engine engine = settings.engine();
        var options = new ContextOptions(
                engine.threads() > 0 ? engine.threads() : Runtime.getRuntime().availableProcessors(),
                engine.kvCapacity(),
                engine.maxSequences(),
                Math.max(engine.chunkTokens(), engine.sharedChunkTokens() + engine.maxSequences()),
                engine.kvType(),
                engine.flashAttention());
        Llama llama = Llama.load();
        ModelFiles files = ModelResolver.fromEnvironment()
                .resolve(settings.model().isBlank() ? ModelResolver.DEFAULT_MODEL : settings.model());
        Model model = llama.open(files, new GpuOptions(engine.gpuLayers(), engine.tensorSplit()));
        ModelInfo info = model.info();
        Context context = model.newContext(options);

        int contextLimit = engine.contextLimit(info.trainedContext());
        if (contextLimit > info.trainedContext()) {
            log.warn(
                    "baton.engine.context is past the {} tokens that this model was trained on", info.trainedContext());
        }
        if (info.wholeState()
                && context.exportBytes(contextLimit)
                        > settings.transfer().maxStateSize().toBytes()) {
            throw new EngineException(
                    "This model hands over its whole state, which is up to %d bytes for %d tokens."
                            .formatted(context.exportBytes(contextLimit), contextLimit),
                    "Raise baton.transfer.max-state-size, or lower baton.engine.context.");
        }
        var cache = new BlockCache(
                new MallocMemory(),
                info.wholeState() ? 0 : settings.cache().size().toBytes(),
                context.exportBytes(engine.blockTokens()));
        return new LoadedModel(
                settings.modelName().isBlank() ? files.name() : settings.modelName(),
                model,
                new KvStore(
                        context, new KvLedger(engine.kvCapacity(), context.maxSequences()), cache, info.wholeState()),
                new Fingerprint(
                        files.digest(),
                        engine.kvType().name().toLowerCase(Locale.ROOT),
                        engine.flashAttention(),
                        info.rope(),
                        engine.blockTokens(),
                        llama.info().stateFormat(),
                        WorkerApi.VERSION),
                contextLimit);
    }

    public ModelCard card() {
        ModelInfo info = model.info();
        return new ModelCard(info.chatTemplate(), info.bosText(), info.eosText(), info.vocabularySize());
    }

    /** Bytes enough for one exported block. */
    public long blockBytes() {
        return store.context().exportBytes(fingerprint.blockTokens());
    }
}
