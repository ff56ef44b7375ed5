package edu.rit.gpu;

/** The driver does not know a handle. */
public class InvalidHandleCudaException extends CudaException {
    private static final long serialVersionUID = 1;

    /** Makes one with no message. */
    public InvalidHandleCudaException() {}

    /**
     * Makes one with a message.
     *
     * @param message what went wrong
     */
    public InvalidHandleCudaException(String message) {
        super(message);
    }

    /**
     * Makes one with a cause.
     *
     * @param cause what led to it
     */
    public InvalidHandleCudaException(Throwable cause) {
        super(cause);
    }

    /**
     * Makes one with a message and a cause.
     *
     * @param message what went wrong
     * @param cause what led to it
     */
    public InvalidHandleCudaException(String message, Throwable cause) {
        super(message, cause);
    }
}
