package dev.baton.frontend.engines.outside;

import dev.baton.frontend.cluster.ModelSettings;
import dev.baton.frontend.engines.files.ModelFiles;

/** A model that an outside engine's workers serve. */
record OutsideModel(String name, ModelSettings.Model settings, Adapter adapter, ModelFiles files) {
    /** The engines tell nothing of their weights, so the workers that are listed together are taken to be alike. */
    String weights() {
        return adapter.name() + ":" + name + ":" + files.digest();
    }

    boolean isSplit() {
        return !settings.prefill().isEmpty();
    }

    String setting(String field) {
        return "baton.models." + name + "." + field;
    }
}
