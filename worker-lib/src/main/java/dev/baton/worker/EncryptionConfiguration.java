package dev.baton.worker;

import dev.baton.settings.server.DirectoryBundle;
import dev.baton.settings.server.TlsSettings;
import dev.baton.worker.binding.MallocMemory;
import dev.baton.worker.blocks.Envelope;
import dev.baton.worker.blocks.PlainEnvelope;
import dev.baton.worker.blocks.SealedEnvelope;
import dev.baton.worker.http.SchemeGuard;
import java.lang.management.ManagementFactory;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.boot.reactor.netty.NettyServerCustomizer;
import org.springframework.boot.web.server.ConfigurableWebServerFactory;
import org.springframework.boot.web.server.Ssl;
import org.springframework.boot.web.server.WebServerFactoryCustomizer;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** TLS on the worker's port, and sealed blocks. Both are on or both are off, since the blocks' keys travel by that port. */
@Configuration(proxyBeanMethods = false)
@EnableConfigurationProperties(TlsSettings.class)
class EncryptionConfiguration {
    private static final Logger log = LoggerFactory.getLogger(EncryptionConfiguration.class);

    @Bean
    static DirectoryBundle directoryBundle(ObjectProvider<TlsSettings> settings) {
        return new DirectoryBundle(settings::getObject, DirectoryBundle.Side.WORKER);
    }

    /** Overrides {@code server.ssl.*}, which in a shared environment is meant for the frontend. */
    @Bean
    WebServerFactoryCustomizer<ConfigurableWebServerFactory> workerTls(TlsSettings settings) {
        String bundle = settings.bundleName();
        return server -> server.setSsl(bundle == null ? null : Ssl.forBundle(bundle));
    }

    @Bean
    NettyServerCustomizer schemeGuard(TlsSettings settings) {
        boolean tls = settings.bundleName() != null;
        return server -> server.doOnChannelInit(
                (observer, channel, address) -> channel.pipeline().addFirst(new SchemeGuard(tls)));
    }

    @Bean
    Envelope envelope(TlsSettings settings) {
        if (settings.bundleName() == null) {
            return new PlainEnvelope();
        }
        log.info("This worker takes only TLS, and seals KV blocks");
        if (lacksOptimisingCompiler()) {
            log.warn("Sealing is slow, since this JVM's quick compiler uses no AES instructions."
                    + " Add -XX:TieredStopAtLevel=4 to JAVA_OPTS");
        }
        return new SealedEnvelope(new MallocMemory());
    }

    private static boolean lacksOptimisingCompiler() {
        return ManagementFactory.getRuntimeMXBean().getInputArguments().stream()
                .filter(flag -> flag.startsWith("-XX:TieredStopAtLevel="))
                .reduce((earlier, later) -> later)
                .filter(flag -> !flag.endsWith("=4"))
                .isPresent();
    }
}
