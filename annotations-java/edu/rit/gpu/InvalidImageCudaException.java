package edu.rit.gpu;

/** A module is damaged, does not compile, or is for another GPU or a newer driver. */
public class InvalidImageCudaException extends CudaException {
    private static final long serialVersionUID = 1;

    /** Makes one with no message. */
    public InvalidImageCudaException() {}

    /**
     * Makes one with a message.
     *
     * @param message what went wrong
     */
    public InvalidImageCudaException(String message) {
        super(message);
    }

    /**
     * Makes one with a cause.
     *
     * @param cause what led to it
     */
    public InvalidImageCudaException(Throwable cause) {
        super(cause);
    }

    /**
     * Makes one with a message and a cause.
     *
     * @param message what went wrong
     * @param cause what led to it
     */
    public InvalidImageCudaException(String message, Throwable cause) {
        super(message, cause);
    }
}
