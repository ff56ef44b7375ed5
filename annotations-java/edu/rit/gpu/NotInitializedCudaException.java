package edu.rit.gpu;

/** The driver is not initialised in this process. */
public class NotInitializedCudaException extends CudaException {
    private static final long serialVersionUID = 1;

    /** Makes one with no message. */
    public NotInitializedCudaException() {}

    /**
     * Makes one with a message.
     *
     * @param message what went wrong
     */
    public NotInitializedCudaException(String message) {
        super(message);
    }

    /**
     * Makes one with a cause.
     *
     * @param cause what led to it
     */
    public NotInitializedCudaException(Throwable cause) {
        super(cause);
    }

    /**
     * Makes one with a message and a cause.
     *
     * @param message what went wrong
     * @param cause what led to it
     */
    public NotInitializedCudaException(String message, Throwable cause) {
        super(message, cause);
    }
}
