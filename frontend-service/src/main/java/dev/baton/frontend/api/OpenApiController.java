package dev.baton.frontend.api;

import dev.baton.frontend.error.JsonResponse;
import java.io.IOException;
import java.io.InputStream;
import org.springframework.core.io.ClassPathResource;
import org.springframework.http.server.reactive.ServerHttpResponse;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;
import org.yaml.snakeyaml.Yaml;
import reactor.core.publisher.Mono;
import tools.jackson.databind.json.JsonMapper;

/** The description of the routes. It is written as YAML, and served as the JSON that every tool reads. */
@RestController
final class OpenApiController {
    private final byte[] description;

    OpenApiController() throws IOException {
        try (InputStream source = new ClassPathResource("openapi.yaml").getInputStream()) {
            description = JsonMapper.shared().writeValueAsBytes(new Yaml().load(source));
        }
    }

    @GetMapping("/openapi.json")
    Mono<Void> describe(ServerHttpResponse response) {
        return JsonResponse.sendEncoded(response, description);
    }
}
