package dev.baton.transfer.ucx.binding;

import java.util.ArrayList;
import java.util.List;

/** A worker's unfinished sends and receives. Asking after each is cheaper than a callback from C into Java. */
final class Requests {
    private record Request(long handle, Runnable done) {}

    private final List<Request> pending = new ArrayList<>();

    /** Takes what a call ending in {@code _nbx} returned: done already, an error, or a request. */
    void track(String call, long result, Runnable done) {
        if (result == UcpLayout.OK) {
            done.run();
        } else if (isError(result)) {
            throw UcxLibrary.failure(call, (byte) result);
        } else {
            pending.add(new Request(result, done));
        }
    }

    boolean isEmpty() {
        return pending.isEmpty();
    }

    /**
     * Runs the actions of those that have succeeded, which may add more. Throws for one that has failed.
     *
     * @param busy stop at the first unfinished one: most end in order, and each look is a native call
     */
    boolean reap(boolean busy) {
        boolean any = false;
        for (int i = 0; i < pending.size(); ) {
            byte status = Ucp.ucp_request_check_status(pending.get(i).handle());
            if (status == UcpLayout.IN_PROGRESS) {
                if (busy) {
                    break;
                }
                i++;
                continue;
            }
            Request request = pending.remove(i);
            Ucp.ucp_request_free(request.handle());
            UcxLibrary.check("move the bytes", status);
            request.done().run();
            any = true;
        }
        return any;
    }

    boolean allEnded() {
        return pending.stream()
                .noneMatch(request -> Ucp.ucp_request_check_status(request.handle()) == UcpLayout.IN_PROGRESS);
    }

    /** Hands every request back to UCX without running its action. */
    void abandon() {
        pending.forEach(request -> Ucp.ucp_request_free(request.handle()));
        pending.clear();
    }

    static boolean isError(long result) {
        return result < 0 && result >= UcpLayout.LAST_ERROR;
    }
}
