package edu.rit.gpu;

/** A value is out of range, such as the size of a block, of a grid or of shared memory. */
public class InvalidValueCudaException extends CudaException {
    private static final long serialVersionUID = 1;

    /** Makes one with no message. */
    public InvalidValueCudaException() {}

    /**
     * Makes one with a message.
     *
     * @param message what went wrong
     */
    public InvalidValueCudaException(String message) {
        super(message);
    }

    /**
     * Makes one with a cause.
     *
     * @param cause what led to it
     */
    public InvalidValueCudaException(Throwable cause) {
        super(cause);
    }

    /**
     * Makes one with a message and a cause.
     *
     * @param message what went wrong
     * @param cause what led to it
     */
    public InvalidValueCudaException(String message, Throwable cause) {
        super(message, cause);
    }
}
