package dev.baton.settings;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class NearestNameTest {
    private final List<Setting> settings = Catalogue.load().settings();

    @ParameterizedTest
    @CsvSource(textBlock = """
            baton.threads,              baton.engine.threads
            baton.worker.threads,       baton.engine.threads
            BATON_KV_TYPE,              baton.engine.kv-type
            BATON_TRANSPORT,            baton.transfer.transport
            baton.model.name,           baton.model-name
            baton.engine.context-size,  baton.engine.context
            baton.engine.n-gpu-layers,  baton.engine.gpu-layers
            baton.engin.kv-type,        baton.engine.kv-type
            baton.routng.max-requests,  baton.routing.max-requests
            baton.api.key,              baton.api.keys
            baton.discovery.url[0],     baton.discovery.urls
            baton.engine.cache-size,    baton.cache.size
            baton.engine.ctx-size,      baton.engine.context
            BATON_PARALLEL,             baton.engine.max-sequences
            baton.engine.cache-type-k,  baton.engine.kv-type
            baton.cache-ram,            baton.cache.size
            """)
    void aWrongGroupOrAnotherServersWordFindsTheSetting(String given, String meant) {
        assertThat(NearestName.among(settings, given).name()).isEqualTo(meant);
    }

    @Test
    void everyNameIsFoundWithAnyOneLetterOfItsEndMissing() {
        for (Setting setting : settings) {
            String name = setting.name();
            for (int i = name.lastIndexOf('.') + 1; i < name.length(); i++) {
                String given = name.substring(0, i) + name.substring(i + 1);
                // Without its last letter, top-p is as near to top-k.
                if (!given.endsWith(".top-")) {
                    assertThat(NearestName.among(settings, given).name())
                            .as(given)
                            .isEqualTo(name);
                }
            }
        }
    }
}
