package dev.baton.engine.source;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.baton.hub.Hub;
import dev.baton.hub.ProgressBar;
import dev.baton.testing.FakeHub;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.file.Path;

final class Resolvers {
    private Resolvers() {}

    static ModelResolver of(FakeHub hub, Path cache, OutputStream progress) {
        var bar = new ProgressBar(new PrintStream(progress, true, UTF_8), false);
        return new ModelResolver(new Hub(cache, hub.environment, bar, hub::sleep, hub.rangeBytes));
    }
}
