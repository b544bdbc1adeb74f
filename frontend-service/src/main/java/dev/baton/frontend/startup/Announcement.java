package dev.baton.frontend.startup;

import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.boot.web.server.context.WebServerInitializedEvent;
import org.springframework.context.ApplicationListener;
import org.springframework.stereotype.Component;

/** The one line that a start gives, in place of Spring's several. */
@Component
final class Announcement implements ApplicationListener<WebServerInitializedEvent> {
    private static final Logger log = LoggerFactory.getLogger(Announcement.class);

    @Override
    public void onApplicationEvent(WebServerInitializedEvent event) {
        log.info("The frontend listens on port {}", event.getWebServer().getPort());
    }
}
