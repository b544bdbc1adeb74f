package dev.baton.protocol;

import com.fasterxml.jackson.annotation.JsonTypeInfo;

/** One line of a prefill stream: heartbeats, then {@link Done} or {@link Failed}. */
@JsonTypeInfo(use = JsonTypeInfo.Id.SIMPLE_NAME, property = "event")
public sealed interface PrefillEvent {
    /** The worker lives, and its engine is not stuck. */
    record Heartbeat() implements PrefillEvent {}

    /** Every block is in the decode worker's memory. It has not necessarily checked them yet. */
    record Done() implements PrefillEvent {}

    /** The worker has freed the request. */
    record Failed(WorkerError error) implements PrefillEvent {}
}
