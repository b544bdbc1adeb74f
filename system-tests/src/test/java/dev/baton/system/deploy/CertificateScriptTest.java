package dev.baton.system.deploy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.baton.testing.Certificates;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CertificateScriptTest {
    @TempDir
    Path parent;

    @Test
    void theFolderIsFitToHandOutAndOnlyItsOwnerReadsTheKeys() throws IOException {
        Path folder = Certificates.make(parent.resolve("new/my tls"));

        assertThat(folder.toFile().list()).containsExactlyInAnyOrder("ca.crt", "tls.crt", "tls.key");
        for (Path key : new Path[] {folder.resolve("tls.key"), parent.resolve("new/my tls-ca.key")}) {
            assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(key)))
                    .isEqualTo("rw-------");
        }
    }

    @Test
    void onlyARenewalUnderTheRightKeyReplacesAnythingAndItKeepsTheCa() throws IOException {
        Path folder = Certificates.make(parent.resolve("tls"));
        Path other = Certificates.make(parent.resolve("other"));
        String ca = Files.readString(folder.resolve("ca.crt"));
        String key = Files.readString(folder.resolve("tls.key"));

        assertThatThrownBy(() -> Certificates.make(folder)).hasMessageContaining("ca.crt exists. Use --renew");
        assertThatThrownBy(() -> Certificates.make(folder, "--renew", "--ca-key", other + "-ca.key"))
                .hasMessageContaining("is not the key of");
        assertThatThrownBy(() -> Certificates.make(folder, "--renew", "--days=1y"))
                .hasMessageContaining("--days wants a number");
        assertThat(folder.resolve("tls.key")).hasContent(key);

        Certificates.make(folder, "--renew", "--days=30");
        assertThat(folder.resolve("ca.crt")).hasContent(ca);
        assertThat(folder.resolve("tls.key")).content().isNotEqualTo(key);
    }
}
