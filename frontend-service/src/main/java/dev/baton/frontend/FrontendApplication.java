package dev.baton.frontend;

import java.security.Security;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.boot.context.properties.ConfigurationPropertiesScan;

/** Starts the frontend. */
@SpringBootApplication(proxyBeanMethods = false)
@ConfigurationPropertiesScan
public class FrontendApplication {
    public static void main(String[] args) {
        // The JVM keeps an answer for 30 s and a failure for 10, which would hide workers that come and go.
        Security.setProperty("networkaddress.cache.ttl", "1");
        Security.setProperty("networkaddress.cache.negative.ttl", "1");
        SpringApplication.run(FrontendApplication.class, args);
    }
}
