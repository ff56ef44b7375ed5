package edu.rit.gpu;

/** A kernel uses a texturing mode that the launch cannot give it. */
public class LaunchIncompatibleTexturingCudaException extends CudaException {
    private static final long serialVersionUID = 1;

    /** Makes one with no message. */
    public LaunchIncompatibleTexturingCudaException() {}

    /**
     * Makes one with a message.
     *
     * @param message what went wrong
     */
    public LaunchIncompatibleTexturingCudaException(String message) {
        super(message);
    }

    /**
     * Makes one with a cause.
     *
     * @param cause what led to it
     */
    public LaunchIncompatibleTexturingCudaException(Throwable cause) {
        super(cause);
    }

    /**
     * Makes one with a message and a cause.
     *
     * @param message what went wrong
     * @param cause what led to it
     */
    public LaunchIncompatibleTexturingCudaException(String message, Throwable cause) {
        super(message, cause);
    }
}
