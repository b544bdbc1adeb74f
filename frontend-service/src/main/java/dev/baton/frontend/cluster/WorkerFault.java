package dev.baton.frontend.cluster;

import dev.baton.protocol.WorkerError;
import io.netty.handler.ssl.NotSslRecordException;
import io.netty.handler.ssl.SslHandshakeTimeoutException;
import java.net.ConnectException;
import java.net.NoRouteToHostException;
import java.net.UnknownHostException;
import java.nio.channels.ClosedChannelException;
import java.security.SignatureException;
import java.security.cert.CertPathBuilderException;
import java.security.cert.CertPathValidatorException;
import java.security.cert.CertificateException;
import java.security.cert.CertificateExpiredException;
import java.security.cert.CertificateNotYetValidException;
import java.security.cert.PKIXReason;
import java.util.concurrent.TimeoutException;
import javax.net.ssl.SSLHandshakeException;
import org.jspecify.annotations.Nullable;
import org.springframework.core.NestedExceptionUtils;

/** How one call to a worker went wrong. */
public final class WorkerFault extends RuntimeException {
    private static final long serialVersionUID = 1;

    /** How far the call got. */
    public enum Kind {
        /** No connection was made, so the worker never saw the request. */
        UNREACHABLE,
        /** The TLS handshake failed, so the worker never saw the request. */
        UNTRUSTED,
        /** The connection ended early, or carried something that is not the protocol. */
        BROKEN,
        SILENT,
        /** The worker said why; see {@link WorkerFault#code()}. */
        REFUSED
    }

    private final Kind kind;
    private final WorkerError.@Nullable Code code;

    private WorkerFault(Kind kind, WorkerError.@Nullable Code code, String message) {
        super(message, null, false, false);
        this.kind = kind;
        this.code = code;
    }

    public static WorkerFault refused(WorkerError error) {
        return new WorkerFault(Kind.REFUSED, error.code(), error.message());
    }

    public static WorkerFault broken(String message) {
        return new WorkerFault(Kind.BROKEN, null, message);
    }

    public static WorkerFault silent() {
        return new WorkerFault(Kind.SILENT, null, "no answer in time");
    }

    /** No answer came in time, from a worker that serves other calls. */
    public static WorkerFault busy() {
        return new WorkerFault(Kind.REFUSED, WorkerError.Code.OVERLOADED, "it did not get to the request in time");
    }

    public static WorkerFault of(Throwable error) {
        for (Throwable cause = error; cause != null; cause = cause.getCause()) {
            if (cause instanceof WorkerFault fault) {
                return fault;
            }
            if (cause instanceof TimeoutException || cause instanceof SslHandshakeTimeoutException) {
                return silent();
            }
            if (cause instanceof NotSslRecordException) {
                return new WorkerFault(Kind.UNTRUSTED, null, "it does not use TLS, and the frontend does");
            }
            if (cause instanceof SSLHandshakeException) {
                return new WorkerFault(Kind.UNTRUSTED, null, whyUntrusted(cause));
            }
            if (cause instanceof ConnectException
                    || cause instanceof NoRouteToHostException
                    || cause instanceof UnknownHostException) {
                return new WorkerFault(Kind.UNREACHABLE, null, String.valueOf(cause.getMessage()));
            }
        }
        Throwable root = NestedExceptionUtils.getMostSpecificCause(error);
        if (root instanceof ClosedChannelException) {
            return broken("the connection was closed");
        }
        return broken(root.getMessage() == null ? root.getClass().getSimpleName() : root.getMessage());
    }

    private static String whyUntrusted(Throwable handshake) {
        Throwable root = NestedExceptionUtils.getMostSpecificCause(handshake);
        if (root instanceof CertificateExpiredException) {
            return "its certificate has expired (" + root.getMessage() + ")";
        }
        if (root instanceof CertificateNotYetValidException) {
            return "its certificate is not valid yet, or a clock is wrong (" + root.getMessage() + ")";
        }
        if (root instanceof CertPathBuilderException
                || root instanceof SignatureException
                || (root instanceof CertPathValidatorException path
                        && path.getReason() == PKIXReason.NO_TRUST_ANCHOR)) {
            return "its certificate is from no CA that the frontend trusts";
        }
        return root instanceof CertificateException
                ? "its certificate is refused: " + root.getMessage()
                : "the TLS handshake failed: " + root.getMessage();
    }

    public Kind kind() {
        return kind;
    }

    public WorkerError.@Nullable Code code() {
        return code;
    }

    @Override
    public String getMessage() {
        return String.valueOf(super.getMessage());
    }
}
