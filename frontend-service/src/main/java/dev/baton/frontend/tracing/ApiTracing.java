package dev.baton.frontend.tracing;

import dev.baton.protocol.WorkerApi;
import io.micrometer.common.KeyValue;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationFilter;
import io.micrometer.observation.ObservationPredicate;
import org.springframework.http.server.reactive.observation.ServerRequestObservationContext;
import org.springframework.stereotype.Component;

/** Leaves probes and scrapes out of traces, and makes a request's trace findable by its id. */
@Component
final class ApiTracing implements ObservationPredicate, ObservationFilter {
    @Override
    public boolean test(String name, Observation.Context context) {
        if (context instanceof ServerRequestObservationContext http && http.getCarrier() != null) {
            String path = http.getCarrier().getPath().value();
            return !path.startsWith("/actuator") && !path.equals("/health") && !path.equals("/v1/cluster");
        }
        return true;
    }

    @Override
    public Observation.Context map(Observation.Context context) {
        if (context instanceof ServerRequestObservationContext http && http.getResponse() != null) {
            String id = http.getResponse().getHeaders().getFirst(WorkerApi.REQUEST_ID_HEADER);
            if (id != null) {
                context.addHighCardinalityKeyValue(KeyValue.of("request.id", id));
            }
        }
        return context;
    }
}
