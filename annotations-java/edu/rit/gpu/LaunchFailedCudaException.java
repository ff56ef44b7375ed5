package edu.rit.gpu;

/** A kernel crashed. The device and its variables are lost to this process; Java arrays are not. */
public class LaunchFailedCudaException extends CudaException {
    private static final long serialVersionUID = 1;

    /** Makes one with no message. */
    public LaunchFailedCudaException() {}

    /**
     * Makes one with a message.
     *
     * @param message what went wrong
     */
    public LaunchFailedCudaException(String message) {
        super(message);
    }

    /**
     * Makes one with a cause.
     *
     * @param cause what led to it
     */
    public LaunchFailedCudaException(Throwable cause) {
        super(cause);
    }

    /**
     * Makes one with a message and a cause.
     *
     * @param message what went wrong
     * @param cause what led to it
     */
    public LaunchFailedCudaException(String message, Throwable cause) {
        super(message, cause);
    }
}
