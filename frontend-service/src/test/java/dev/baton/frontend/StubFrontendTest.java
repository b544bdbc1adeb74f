package dev.baton.frontend;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.baton.frontend.cluster.Cluster;
import dev.baton.frontend.routing.*;
import dev.baton.protocol.*;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.springframework.boot.SpringApplication;

class StubFrontendTest {
    @Test
    void servesThroughBothRoles() {
        try (var p = StubWorker.prefill("p");
                var d = StubWorker.decode("d");
                var app = SpringApplication.run(
                        FrontendApplication.class,
                        "--server.port=0",
                        "--baton.discovery.min-workers=2",
                        "--baton.discovery.urls=" + p.url() + "," + d.url())) {
            Cluster cluster = app.getBean(Cluster.class);
            await().atMost(Duration.ofSeconds(60)).until(cluster::healthy);
            var model = cluster.model(null);
            int[] ids = app.getBean(Tokenizer.class)
                    .tokenize(model, new TokenizeRequest("x".repeat(99), List.of(), true), "r")
                    .block();
            var sampling = new Sampling(0, 0, 1, 0, 1, 0, 0, 1, Map.of(), 0, false, null, null);
            var generation = app.getBean(Router.class)
                    .generate(new GenerationRequest(model, ids, 99, sampling, null, null, "r", 2));
            assertThat(generation.events().collectList().block(Duration.ofSeconds(60)))
                    .hasSize(17);
            assertThat(generation.report().prefillWorker()).isEqualTo("p");
        }
    }
}
