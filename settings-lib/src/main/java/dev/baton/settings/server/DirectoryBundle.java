package dev.baton.settings.server;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.function.Supplier;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.boot.autoconfigure.ssl.PemSslBundleProperties;
import org.springframework.boot.autoconfigure.ssl.PropertiesSslBundle;
import org.springframework.boot.autoconfigure.ssl.SslProperties;
import org.springframework.boot.diagnostics.FailureAnalyzedException;
import org.springframework.core.NestedExceptionUtils;

/** Adds {@code baton.tls.directory} to the bundles of {@code spring.ssl}, so that Spring loads and watches its files. */
public final class DirectoryBundle implements BeanPostProcessor {
    /** Which end of a connection a service is. Only a worker needs the key. */
    public enum Side {
        FRONTEND,
        WORKER
    }

    private final Supplier<TlsSettings> settings;
    private final Side side;

    /** A supplier, since a post-processor is made before any settings can be bound. */
    public DirectoryBundle(Supplier<TlsSettings> settings, Side side) {
        this.settings = settings;
        this.side = side;
    }

    @Override
    public Object postProcessAfterInitialization(Object bean, String name) {
        if (bean instanceof SslProperties ssl) {
            TlsSettings tls = settings.get();
            SslProperties.Bundles bundles = ssl.getBundle();
            String own = tls.bundle();
            if (!tls.directory().isEmpty()) {
                bundles.getPem().put(tls.bundleName(), describe(tls.folder()));
            } else if (!own.isEmpty()
                    && !bundles.getPem().containsKey(own)
                    && !bundles.getJks().containsKey(own)) {
                throw new FailureAnalyzedException(
                        "baton.tls.bundle is " + own + ", but no such bundle is defined.",
                        "Define it under spring.ssl.bundle.pem or spring.ssl.bundle.jks. See docs/encryption.md.");
            }
        }
        return bean;
    }

    private PemSslBundleProperties describe(Path folder) {
        var bundle = new PemSslBundleProperties();
        bundle.setReloadOnUpdate(true);
        if (side == Side.WORKER) {
            bundle.getKeystore().setCertificate(pem(folder.resolve("tls.crt"), "CERTIFICATE"));
            bundle.getKeystore().setPrivateKey(pem(folder.resolve("tls.key"), "PRIVATE KEY"));
            bundle.getKeystore().setVerifyKeys(true);
        } else {
            bundle.getTruststore().setCertificate(pem(folder.resolve("ca.crt"), "CERTIFICATE"));
        }
        try {
            PropertiesSslBundle.get(bundle).getStores().getKeyStore();
            PropertiesSslBundle.get(bundle).getStores().getTrustStore();
        } catch (RuntimeException e) {
            throw unusable(folder + " cannot be used: "
                    + NestedExceptionUtils.getMostSpecificCause(e).getMessage());
        }
        return bundle;
    }

    /** Spring's own complaints name neither the file nor the setting. */
    private static String pem(Path file, String label) {
        try {
            if (!Files.readString(file, StandardCharsets.ISO_8859_1).contains(label + "-----")) {
                throw unusable(file + " holds no " + label + " in PEM form");
            }
            return file.toString();
        } catch (NoSuchFileException e) {
            throw unusable(file + " does not exist");
        } catch (AccessDeniedException e) {
            throw unusable(file + " may not be read by this user");
        } catch (IOException e) {
            throw unusable(file + " cannot be read: " + e.getMessage());
        }
    }

    private static FailureAnalyzedException unusable(String problem) {
        return new FailureAnalyzedException(
                "baton.tls.directory is set, but " + problem + ".",
                "Name a folder as make-certificates.sh writes it. See docs/encryption.md.");
    }
}
