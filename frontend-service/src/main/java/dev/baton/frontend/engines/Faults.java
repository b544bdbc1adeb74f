package dev.baton.frontend.engines;

import dev.baton.frontend.cluster.WorkerFault;
import dev.baton.frontend.routing.Failure;
import dev.baton.frontend.routing.FailureKind;
import dev.baton.protocol.WorkerError;

/** What a fault of a call means to routing. */
public final class Faults {
    private Faults() {}

    public static Failure failure(WorkerFault fault, boolean heard) {
        return new Failure(kind(fault), fault.getMessage(), heard);
    }

    public static FailureKind kind(WorkerFault fault) {
        WorkerError.Code code = fault.code();
        if (code == null) {
            return switch (fault.kind()) {
                case UNREACHABLE, UNTRUSTED -> FailureKind.UNREACHABLE;
                case SILENT -> FailureKind.SILENT;
                case BROKEN, REFUSED -> FailureKind.DIED;
            };
        }
        return switch (code) {
            case INVALID_REQUEST -> FailureKind.INVALID;
            case TOO_LONG -> FailureKind.TOO_LONG;
            case UNAUTHORIZED -> FailureKind.UNREACHABLE;
            case DRAINING, RESTARTED, MISMATCH -> FailureKind.DRAINING;
            case OVERLOADED -> FailureKind.OVERLOADED;
            case PREEMPTED -> FailureKind.PREEMPTED;
            case LEASE_EXPIRED -> FailureKind.LEASE_EXPIRED;
            case TRANSFER_FAILED, RECEIVER_STALLED -> FailureKind.TRANSFER;
            case INTERNAL -> FailureKind.DIED;
        };
    }
}
