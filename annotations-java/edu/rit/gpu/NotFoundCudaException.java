package edu.rit.gpu;

/** A module has no kernel or global of that name. */
public class NotFoundCudaException extends CudaException {
    private static final long serialVersionUID = 1;

    /** Makes one with no message. */
    public NotFoundCudaException() {}

    /**
     * Makes one with a message.
     *
     * @param message what went wrong
     */
    public NotFoundCudaException(String message) {
        super(message);
    }

    /**
     * Makes one with a cause.
     *
     * @param cause what led to it
     */
    public NotFoundCudaException(Throwable cause) {
        super(cause);
    }

    /**
     * Makes one with a message and a cause.
     *
     * @param message what went wrong
     * @param cause what led to it
     */
    public NotFoundCudaException(String message, Throwable cause) {
        super(message, cause);
    }
}
