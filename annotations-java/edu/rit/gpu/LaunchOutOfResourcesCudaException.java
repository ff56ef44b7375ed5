package edu.rit.gpu;

/** A block needs more registers than a multiprocessor has. */
public class LaunchOutOfResourcesCudaException extends CudaException {
    private static final long serialVersionUID = 1;

    /** Makes one with no message. */
    public LaunchOutOfResourcesCudaException() {}

    /**
     * Makes one with a message.
     *
     * @param message what went wrong
     */
    public LaunchOutOfResourcesCudaException(String message) {
        super(message);
    }

    /**
     * Makes one with a cause.
     *
     * @param cause what led to it
     */
    public LaunchOutOfResourcesCudaException(Throwable cause) {
        super(cause);
    }

    /**
     * Makes one with a message and a cause.
     *
     * @param message what went wrong
     * @param cause what led to it
     */
    public LaunchOutOfResourcesCudaException(String message, Throwable cause) {
        super(message, cause);
    }
}
