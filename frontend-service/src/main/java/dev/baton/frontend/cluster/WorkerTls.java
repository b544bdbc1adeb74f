package dev.baton.frontend.cluster;

import dev.baton.protocol.WorkerApi;
import dev.baton.settings.server.DirectoryBundle;
import dev.baton.settings.server.TlsSettings;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import java.net.URI;
import java.time.Duration;
import java.util.function.Supplier;
import javax.net.ssl.SNIHostName;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.boot.ssl.SslBundle;
import org.springframework.boot.ssl.SslBundles;
import org.springframework.boot.ssl.SslOptions;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import reactor.netty.http.client.HttpClient;

/** The frontend's side of TLS to Baton's own workers. While that is off, it changes nothing. */
final class WorkerTls {
    static final WorkerTls OFF = new WorkerTls(null);

    /** A resumed session skips the check of the certificate, so this bounds how long an expired one goes unseen. */
    static final Duration SESSION_LIFETIME = Duration.ofSeconds(30);

    /** Callers have their own deadlines, and wait this long for a worker that is busy. */
    private static final Duration HANDSHAKE_TIMEOUT = Duration.ofSeconds(30);

    private static final Logger log = LoggerFactory.getLogger(WorkerTls.class);

    private volatile @Nullable SslBundle bundle;

    private WorkerTls(@Nullable SslBundle bundle) {
        this.bundle = bundle;
    }

    @Configuration(proxyBeanMethods = false)
    @EnableConfigurationProperties(TlsSettings.class)
    static class Beans {
        @Bean
        static DirectoryBundle directoryBundle(ObjectProvider<TlsSettings> settings) {
            return new DirectoryBundle(settings::getObject, DirectoryBundle.Side.FRONTEND);
        }

        @Bean
        WorkerTls workerTls(TlsSettings settings, ObjectProvider<SslBundles> bundles) {
            String name = settings.bundleName();
            return name == null ? OFF : following(bundles.getObject(), name);
        }
    }

    static WorkerTls following(SslBundles bundles, String name) {
        var tls = new WorkerTls(bundles.getBundle(name));
        bundles.addBundleUpdateHandler(name, renewed -> {
            tls.bundle = renewed;
            log.info("The certificates that workers are checked against were read again");
        });
        log.info("Calls to Baton's workers use TLS");
        return tls;
    }

    /** Where a call goes. Reactor Netty would send one for {@code http://} in the clear, whatever its client's settings. */
    URI address(String url, String path) {
        return URI.create((bundle == null ? url : url.replaceFirst("^http:", "https:")) + path);
    }

    /** The client with the bundle as it is at each call. Open streams keep their connections when it changes. */
    Supplier<HttpClient> secure(HttpClient plain) {
        return new Supplier<>() {
            private @Nullable SslBundle applied;
            private HttpClient client = plain;

            @Override
            @SuppressWarnings("ReferenceEquality") // each reload makes a new object
            public synchronized HttpClient get() {
                SslBundle current = bundle;
                if (current != null && current != applied) {
                    SslContext context = context(current);
                    client = plain.secure(tls -> tls.sslContext(context)
                            .serverNames(new SNIHostName(WorkerApi.CERTIFICATE_NAME))
                            .handshakeTimeout(HANDSHAKE_TIMEOUT));
                    applied = current;
                }
                return client;
            }
        };
    }

    /** The JDK accepts a certificate for the name that was asked for, or else for the worker's own host. */
    private static SslContext context(SslBundle bundle) {
        try {
            return SslContextBuilder.forClient()
                    .trustManager(bundle.getManagers().getTrustManagerFactory())
                    .endpointIdentificationAlgorithm("HTTPS")
                    .protocols(bundle.getOptions().getEnabledProtocols())
                    .ciphers(SslOptions.asSet(bundle.getOptions().getCiphers()))
                    .sessionTimeout(SESSION_LIFETIME.toSeconds())
                    .build();
        } catch (SSLException e) {
            throw new IllegalStateException("The SSL bundle for workers cannot be used", e);
        }
    }
}
