package edu.rit.gpu;

/** A module could not be initialised. */
public class SharedObjectInitFailedCudaException extends CudaException {
    private static final long serialVersionUID = 1;

    /** Makes one with no message. */
    public SharedObjectInitFailedCudaException() {}

    /**
     * Makes one with a message.
     *
     * @param message what went wrong
     */
    public SharedObjectInitFailedCudaException(String message) {
        super(message);
    }

    /**
     * Makes one with a cause.
     *
     * @param cause what led to it
     */
    public SharedObjectInitFailedCudaException(Throwable cause) {
        super(cause);
    }

    /**
     * Makes one with a message and a cause.
     *
     * @param message what went wrong
     * @param cause what led to it
     */
    public SharedObjectInitFailedCudaException(String message, Throwable cause) {
        super(message, cause);
    }
}
