package dev.baton.worker.http;

import dev.baton.protocol.WorkerApi;
import io.micrometer.common.KeyValue;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationFilter;
import io.micrometer.observation.ObservationPredicate;
import org.jspecify.annotations.Nullable;
import org.springframework.http.server.reactive.observation.ServerRequestObservationContext;

/** Traces only the calls made for a request, and tags them with its id. Polls, probes and scrapes have none. */
public final class CallTracing implements ObservationPredicate, ObservationFilter {
    @Override
    public boolean test(String name, Observation.Context context) {
        return requestId(context) != null;
    }

    @Override
    public Observation.Context map(Observation.Context context) {
        String id = requestId(context);
        return id == null ? context : context.addHighCardinalityKeyValue(KeyValue.of("request.id", id));
    }

    private static @Nullable String requestId(Observation.Context context) {
        return context instanceof ServerRequestObservationContext call && call.getCarrier() != null
                ? call.getCarrier().getHeaders().getFirst(WorkerApi.REQUEST_ID_HEADER)
                : null;
    }
}
