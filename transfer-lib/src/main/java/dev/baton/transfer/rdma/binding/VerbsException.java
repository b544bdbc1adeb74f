package dev.baton.transfer.rdma.binding;

/** A native call that failed. */
public final class VerbsException extends RuntimeException {
    public static final int EPERM = 1;
    public static final int ENOMEM = 12;
    public static final int EINVAL = 22;
    public static final int ENOSYS = 38;
    public static final int ETIMEDOUT = 110;

    private static final long serialVersionUID = 1L;

    private final int errno;

    public VerbsException(String call, int errno) {
        super(call + " failed: " + Posix.strerror(errno));
        this.errno = errno;
    }

    /** For a library whose error codes are not errno values. */
    public VerbsException(String message) {
        super(message);
        this.errno = 0;
    }

    public int errno() {
        return errno;
    }
}
