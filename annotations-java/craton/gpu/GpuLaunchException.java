package craton.gpu;

/** A kernel could not be queued, because its stream could not be given a thread. */
public class GpuLaunchException extends GpuException {
    private static final long serialVersionUID = 1L;

    /**
     * Makes one with a message.
     *
     * @param message what went wrong
     */
    public GpuLaunchException(String message) {
        super(message);
    }

    /**
     * Makes one with a message and a code.
     *
     * @param message what went wrong
     * @param errorCode the driver's code, or -1
     */
    public GpuLaunchException(String message, int errorCode) {
        super(message, errorCode);
    }

    /**
     * Makes one with a cause.
     *
     * @param cause what the kernel or the system threw
     */
    public GpuLaunchException(Throwable cause) {
        super(cause);
    }

    /**
     * Makes one with a cause and a code.
     *
     * @param cause what the kernel or the system threw
     * @param errorCode the driver's code, or -1
     */
    public GpuLaunchException(Throwable cause, int errorCode) {
        super(cause, errorCode);
    }

    /**
     * Makes one with a message and a cause.
     *
     * @param message what went wrong
     * @param cause what the kernel or the system threw
     */
    public GpuLaunchException(String message, Throwable cause) {
        super(message, cause);
    }

    /**
     * Makes one with a message, a cause and a code.
     *
     * @param message what went wrong
     * @param cause what the kernel or the system threw
     * @param errorCode the driver's code, or -1
     */
    public GpuLaunchException(String message, Throwable cause, int errorCode) {
        super(message, cause, errorCode);
    }
}
