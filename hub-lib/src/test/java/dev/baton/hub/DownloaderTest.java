package dev.baton.hub;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import dev.baton.testing.FakeHub;
import dev.baton.testing.Suite;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DownloaderTest {
    @TempDir
    Path cache;

    @AutoClose
    private final FakeHub hub = new FakeHub();

    private final ByteArrayOutputStream progress = new ByteArrayOutputStream();

    private final byte[] weights = new byte[3_000_000];

    DownloaderTest() {
        new Random(1).nextBytes(weights);
        hub.files.put("m.gguf", weights);
    }

    private Download download() {
        return Download.from(hub, cache, progress);
    }

    private void assertFails(String... words) {
        assertThatExceptionOfType(HubException.class).isThrownBy(this::download).withMessageContainingAll(words);
    }

    private void assertTheDiskFails(String words) {
        assertThatExceptionOfType(UncheckedIOException.class)
                .isThrownBy(this::download)
                .withMessageContaining(words);
    }

    private void assertArrives() {
        Download files = download();
        assertThat(files.paths().get(0)).hasBinaryContent(weights);
        assertThat(files.digest()).isEqualTo(FakeHub.hash("SHA-256", "", weights));
    }

    private Stream<String> ranges() {
        return hub.fileRequests.stream().map(FakeHub.Request::range);
    }

    private List<Path> partials() throws IOException {
        try (Stream<Path> files = Files.walk(cache)) {
            return files.filter(file -> file.toString().endsWith(".partial")).toList();
        }
    }

    /** Fails a start after this many ranges of 1.2 MB, and returns the partial file. */
    private Path breakOffAfter(int ranges) throws IOException {
        hub.rangeBytes = 1_200_000;
        hub.responsesLeft = ranges;
        assertFails("503", "resume");
        hub.responsesLeft = Integer.MAX_VALUE;
        hub.fileRequests.clear();
        progress.reset();
        assertThat(partials()).hasSize(1);
        return partials().get(0);
    }

    private void split() {
        hub.files.clear();
        hub.files.put("m-00001-of-00002.gguf", Arrays.copyOf(weights, 1_000_000));
        hub.files.put("m-00002-of-00002.gguf", Arrays.copyOfRange(weights, 1_000_000, weights.length));
    }

    @Test
    void everyRequestAsksForABoundedRange() {
        hub.rangeBytes = 1_200_000;
        assertArrives();
        assertThat(ranges()).containsExactly("bytes=0-1199999", "bytes=1200000-2399999", "bytes=2400000-2999999");
        assertThat(hub.pauses).isEmpty();
    }

    @Test
    void aDownloadThatKeepsBreakingOffGoesOnFromWhereItWas() {
        hub.bytesPerResponse = 400_000;
        assertArrives();
        assertThat(ranges()).hasSize(8).startsWith("bytes=0-2999999", "bytes=400000-2999999");
        assertThat(hub.pauses).containsOnly(1L);
    }

    @Test
    void theNextStartResumesAFailedDownload() throws IOException {
        breakOffAfter(1);
        assertArrives();
        assertThat(ranges()).containsExactly("bytes=1200000-2399999", "bytes=2400000-2999999");
    }

    @Test
    void aServerThatIgnoresRangesIsAskedOnce() throws IOException {
        breakOffAfter(1);
        hub.honoursRanges = false;
        assertArrives();
        assertThat(ranges()).hasSize(1);
    }

    @Test
    void aRangeThatStartsEarlyIsUsedAndOneThatLeavesAGapIsNot() throws IOException {
        breakOffAfter(1);
        hub.rangeShift = 10;
        assertFails("asked from byte 1200000", "bytes 1200010-");
        hub.rangeShift = -10;
        hub.fileRequests.clear();
        assertArrives();
        assertThat(ranges()).hasSize(2);
    }

    @Test
    void aFileOfAnotherSizeThanListedIsRefusedAtOnce() {
        hub.extraListedBytes = 1;
        assertFails("has changed on the hub");
        assertThat(ranges()).hasSize(1);
    }

    @Test
    void aWrongChecksumIsRefusedAndNothingOfItIsKept() throws IOException {
        hub.damages = true;
        assertFails("checksum");
        assertThat(partials()).isEmpty();
        hub.damages = false;
        assertArrives();
    }

    @Test
    void aResumedDownloadHashesWhatItHasOnceWithProgress() throws IOException {
        split();
        breakOffAfter(2);
        assertThat(download().digest()).isEqualTo(FakeHub.hash("SHA-256", "", weights));
        assertThat(progress.toString(UTF_8).lines().filter(line -> line.matches("Hashing.*100%.*")))
                .map(line -> line.split(" ", -1)[1])
                .containsExactly("m-00001-of-00002.gguf", "m-00002-of-00002.gguf.partial");
    }

    @Test
    void aDamagedPartialFileIsDownloadedAgainAndLeavesNoTraceInTheDigest() throws IOException {
        split();
        Files.writeString(breakOffAfter(2), "damage");
        assertThat(download().digest()).isEqualTo(FakeHub.hash("SHA-256", "", weights));
    }

    @Test
    void aPartialFileThatFillsTheDiskIsRemovedWithoutAnotherTry() throws IOException {
        Path full = Path.of("/dev/full");
        Suite.require(Files.exists(full), "there is no /dev/full");
        Path partial = breakOffAfter(1);
        Files.delete(partial);
        Files.createSymbolicLink(partial, full);

        assertTheDiskFails("IOException");
        assertThat(partials()).isEmpty();
        assertThat(ranges()).hasSize(1);
        assertArrives();
    }

    @Test
    void aDownloadThatCannotFitIsNotBegunAndGivesItsSpaceBack() throws IOException {
        breakOffAfter(1);
        hub.extraListedBytes = 1L << 60;
        assertTheDiskFails("the download needs");
        assertThat(partials()).isEmpty();
        assertThat(ranges()).isEmpty();
    }

    @Test
    void allPartsOfASplitModelMustFit() throws IOException {
        split();
        hub.extraListedBytes = Files.getFileStore(cache).getUsableSpace() / 4 * 3;
        assertTheDiskFails("the download needs");
    }
}
