package edu.rit.gpu;

/** The device does not exist, or cannot be opened. */
public class InvalidDeviceCudaException extends CudaException {
    private static final long serialVersionUID = 1;

    /** Makes one with no message. */
    public InvalidDeviceCudaException() {}

    /**
     * Makes one with a message.
     *
     * @param message what went wrong
     */
    public InvalidDeviceCudaException(String message) {
        super(message);
    }

    /**
     * Makes one with a cause.
     *
     * @param cause what led to it
     */
    public InvalidDeviceCudaException(Throwable cause) {
        super(cause);
    }

    /**
     * Makes one with a message and a cause.
     *
     * @param message what went wrong
     * @param cause what led to it
     */
    public InvalidDeviceCudaException(String message, Throwable cause) {
        super(message, cause);
    }
}
