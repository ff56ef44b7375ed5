package edu.rit.gpu;

/** The device has too little free memory. */
public class OutOfMemoryCudaException extends CudaException {
    private static final long serialVersionUID = 1;

    /** Makes one with no message. */
    public OutOfMemoryCudaException() {}

    /**
     * Makes one with a message.
     *
     * @param message what went wrong
     */
    public OutOfMemoryCudaException(String message) {
        super(message);
    }

    /**
     * Makes one with a cause.
     *
     * @param cause what led to it
     */
    public OutOfMemoryCudaException(Throwable cause) {
        super(cause);
    }

    /**
     * Makes one with a message and a cause.
     *
     * @param message what went wrong
     * @param cause what led to it
     */
    public OutOfMemoryCudaException(String message, Throwable cause) {
        super(message, cause);
    }
}
