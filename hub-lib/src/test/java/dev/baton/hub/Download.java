package dev.baton.hub;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.baton.testing.FakeHub;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.List;

/** Every file of a {@link FakeHub}, as one start of a process gets them. */
record Download(List<Path> paths, String digest) {
    static Download from(FakeHub hub, Path cache, OutputStream progress) {
        var bar = new ProgressBar(new PrintStream(progress, true, UTF_8), false);
        CachedRepository repository = new Hub(cache, hub.environment, bar, hub::sleep, hub.rangeBytes)
                .repository("acme/model", "Or do without.");
        try {
            List<HubFile> files = repository.list();
            Path target = repository.folderFor(files);
            return new Download(CachedRepository.paths(files, target), repository.downloadAndHash(files, target));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
