package edu.rit.gpu;

/** The driver has no valid context. */
public class InvalidContextCudaException extends CudaException {
    private static final long serialVersionUID = 1;

    /** Makes one with no message. */
    public InvalidContextCudaException() {}

    /**
     * Makes one with a message.
     *
     * @param message what went wrong
     */
    public InvalidContextCudaException(String message) {
        super(message);
    }

    /**
     * Makes one with a cause.
     *
     * @param cause what led to it
     */
    public InvalidContextCudaException(Throwable cause) {
        super(cause);
    }

    /**
     * Makes one with a message and a cause.
     *
     * @param message what went wrong
     * @param cause what led to it
     */
    public InvalidContextCudaException(String message, Throwable cause) {
        super(message, cause);
    }
}
