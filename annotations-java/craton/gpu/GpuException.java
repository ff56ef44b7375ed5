package craton.gpu;

/**
 * A kernel has failed or was cancelled, or an executor cannot be used. What a kernel threw is the cause. A failure of
 * the device is no exception, since the CPU then does the work.
 */
public class GpuException extends RuntimeException {
    private static final long serialVersionUID = 1L;
    private static final int UNKNOWN = -1;

    /** The driver's code. */
    private final int errorCode;

    /**
     * Makes one with a message.
     *
     * @param message what went wrong
     */
    public GpuException(String message) {
        this(message, UNKNOWN);
    }

    /**
     * Makes one with a message and a code.
     *
     * @param message what went wrong
     * @param errorCode the driver's code, or -1
     */
    public GpuException(String message, int errorCode) {
        super(message);
        this.errorCode = errorCode;
    }

    /**
     * Makes one with a cause.
     *
     * @param cause what the kernel or the system threw
     */
    public GpuException(Throwable cause) {
        this(cause, UNKNOWN);
    }

    /**
     * Makes one with a cause and a code.
     *
     * @param cause what the kernel or the system threw
     * @param errorCode the driver's code, or -1
     */
    public GpuException(Throwable cause, int errorCode) {
        super(cause);
        this.errorCode = errorCode;
    }

    /**
     * Makes one with a message and a cause.
     *
     * @param message what went wrong
     * @param cause what the kernel or the system threw
     */
    public GpuException(String message, Throwable cause) {
        this(message, cause, UNKNOWN);
    }

    /**
     * Makes one with a message, a cause and a code.
     *
     * @param message what went wrong
     * @param cause what the kernel or the system threw
     * @param errorCode the driver's code, or -1
     */
    public GpuException(String message, Throwable cause, int errorCode) {
        super(message, cause);
        this.errorCode = errorCode;
    }

    /** {@return the driver's code, or -1 if it is unknown} */
    public int errorCode() {
        return errorCode;
    }
}
