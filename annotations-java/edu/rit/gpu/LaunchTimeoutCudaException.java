package edu.rit.gpu;

/** The watchdog ended a kernel. The device and its variables are lost to this process; Java arrays are not. */
public class LaunchTimeoutCudaException extends CudaException {
    private static final long serialVersionUID = 1;

    /** Makes one with no message. */
    public LaunchTimeoutCudaException() {}

    /**
     * Makes one with a message.
     *
     * @param message what went wrong
     */
    public LaunchTimeoutCudaException(String message) {
        super(message);
    }

    /**
     * Makes one with a cause.
     *
     * @param cause what led to it
     */
    public LaunchTimeoutCudaException(Throwable cause) {
        super(cause);
    }

    /**
     * Makes one with a message and a cause.
     *
     * @param message what went wrong
     * @param cause what led to it
     */
    public LaunchTimeoutCudaException(String message, Throwable cause) {
        super(message, cause);
    }
}
