package edu.rit.gpu;

/** The driver failed internally. */
public class UnknownCudaException extends CudaException {
    private static final long serialVersionUID = 1;

    /** Makes one with no message. */
    public UnknownCudaException() {}

    /**
     * Makes one with a message.
     *
     * @param message what went wrong
     */
    public UnknownCudaException(String message) {
        super(message);
    }

    /**
     * Makes one with a cause.
     *
     * @param cause what led to it
     */
    public UnknownCudaException(Throwable cause) {
        super(cause);
    }

    /**
     * Makes one with a message and a cause.
     *
     * @param message what went wrong
     * @param cause what led to it
     */
    public UnknownCudaException(String message, Throwable cause) {
        super(message, cause);
    }
}
