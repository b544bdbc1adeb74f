package dev.baton.frontend;

import java.security.Security;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.boot.context.properties.ConfigurationPropertiesScan;
import reactor.core.publisher.Hooks;
import reactor.netty.ReactorNetty;

/** Starts the frontend. */
@SpringBootApplication(proxyBeanMethods = false)
@ConfigurationPropertiesScan
public class FrontendApplication {
    private static final Logger log = LoggerFactory.getLogger(FrontendApplication.class);

    public static void main(String[] args) {
        // The JVM keeps an answer for 30 s and a failure for 10, which would hide workers that come and go.
        Security.setProperty("networkaddress.cache.ttl", "1");
        Security.setProperty("networkaddress.cache.negative.ttl", "1");
        // Reactor Netty would start four event loops at least, which on a small machine wait for each other's cores.
        // One core is left for parsing, rendering and the compiler.
        int loops = Math.max(1, Runtime.getRuntime().availableProcessors() - 1);
        System.getProperties().putIfAbsent(ReactorNetty.IO_WORKER_COUNT, Integer.toString(loops));
        // A worker call that was given up on may still fail afterwards, which Reactor would log with a stack trace.
        Hooks.onErrorDropped(error -> log.debug("A cancelled call failed", error));
        SpringApplication.run(FrontendApplication.class, args);
    }
}
