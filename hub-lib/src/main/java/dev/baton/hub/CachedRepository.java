package dev.baton.hub;

import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.util.List;

/** A repository and its folder in the cache. The hub's failures are {@link HubException}, the disk's {@link IOException}. */
public final class CachedRepository {
    private final HubRepository remote;
    private final Downloader downloader;
    private final Path folder;

    CachedRepository(HubRepository remote, Downloader downloader, Path folder) {
        this.remote = remote;
        this.downloader = downloader;
        this.folder = folder;
    }

    public String name() {
        return remote.name;
    }

    public Path folder() {
        return folder;
    }

    /** Asks the hub for the files on the main branch. */
    public List<HubFile> list() throws IOException {
        return remote.list();
    }

    /** A folder within {@link #folder}, named after the contents, so that files of two revisions never mix. */
    public Path folderFor(List<HubFile> files) {
        return folder.resolve(
                Digests.shortOfText(files.stream().map(HubFile::checksum).collect(joining())));
    }

    /** Downloads the files that {@code target} lacks, going on from where an earlier start stopped. */
    public List<Path> download(List<HubFile> files, Path target) throws IOException {
        downloader.obtainAll(files, target, List.of());
        return paths(files, target);
    }

    /** As {@link #download}, and returns the SHA-256 of the files end to end, without reading a download back. */
    public String downloadAndHash(List<HubFile> files, Path target) throws IOException {
        if (files.size() == 1 && files.get(0).large()) {
            download(files, target);
            return files.get(0).checksum();
        }
        // No checksum of the hub's covers several files.
        MessageDigest joined = Digests.sha256();
        downloader.obtainAll(files, target, List.of(joined));
        return Digests.finish(joined);
    }

    public static List<Path> paths(List<HubFile> files, Path target) {
        return files.stream().map(file -> target.resolve(file.name())).toList();
    }
}
