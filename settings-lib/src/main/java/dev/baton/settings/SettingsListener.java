package dev.baton.settings;

import org.slf4j.LoggerFactory;
import org.springframework.boot.context.event.ApplicationEnvironmentPreparedEvent;
import org.springframework.context.ApplicationListener;

/** Looks the settings over before any bean is made, since a misspelt setting may be why start-up then fails. */
final class SettingsListener implements ApplicationListener<ApplicationEnvironmentPreparedEvent> {
    @Override
    public void onApplicationEvent(ApplicationEnvironmentPreparedEvent event) {
        Catalogue catalogue = Catalogue.load();
        new MapKeys(catalogue).bracket(event.getEnvironment().getPropertySources());
        new UnknownSettings(catalogue)
                .warnings(event.getEnvironment().getPropertySources())
                .forEach(LoggerFactory.getLogger(SettingsListener.class)::warn);
        new BareDurations(catalogue)
                .warnings(event.getEnvironment())
                .forEach(LoggerFactory.getLogger(SettingsListener.class)::warn);
    }
}
