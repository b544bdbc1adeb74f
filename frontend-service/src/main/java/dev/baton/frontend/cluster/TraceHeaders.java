package dev.baton.frontend.cluster;

import io.micrometer.observation.Observation;
import io.micrometer.observation.contextpropagation.ObservationThreadLocalAccessor;
import io.micrometer.tracing.handler.TracingObservationHandler;
import io.micrometer.tracing.propagation.Propagator;
import io.netty.handler.codec.http.HttpHeaders;
import reactor.util.context.ContextView;

/** Makes a worker's span a child of the client's request. */
public record TraceHeaders(Propagator propagator) {
    /** Adds nothing to a call that is for no request. */
    public void add(ContextView context, HttpHeaders headers) {
        context.<Observation>getOrEmpty(ObservationThreadLocalAccessor.KEY)
                .map(request -> request.getContextView()
                        .<TracingObservationHandler.TracingContext>get(TracingObservationHandler.TracingContext.class))
                .map(TracingObservationHandler.TracingContext::getSpan)
                .ifPresent(span ->
                        propagator.inject(span.context(), headers, (carrier, name, value) -> headers.set(name, value)));
    }
}
