package dev.baton.frontend.engines.outside;

import dev.baton.frontend.cluster.ModelSettings;
import dev.baton.frontend.cluster.Profile;
import dev.baton.frontend.cluster.Worker;
import dev.baton.frontend.engines.files.ModelFiles;
import dev.baton.protocol.ModelCard;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/**
 * One incarnation of an outside worker.
 *
 * @param events counts what its streams have brought to this frontend
 */
public record Peer(
        String incarnation,
        Adapter adapter,
        WorkerServer server,
        Identity identity,
        ModelFiles files,
        ModelSettings.Model settings,
        LongAdder events,
        HandOvers handOvers)
        implements Profile {

    static Peer of(Worker worker) {
        return (Peer) worker.profile();
    }

    @Override
    public String engine() {
        return adapter.name();
    }

    @Override
    public ModelCard card() {
        return files.card();
    }

    @Override
    public boolean needsSender() {
        return identity.needsSender();
    }

    @Override
    public @Nullable String trouble() {
        return handOvers.trouble();
    }

    /** The smaller of the worker's and the setting, or 0 with neither. */
    int contextLimit() {
        int told = identity.contextLimit();
        Integer set = settings.contextSize();
        return set == null ? told : told == 0 ? set : Math.min(told, set);
    }
}
