package edu.rit.gpu;

/** Something went wrong with a GPU. */
public class GpuException extends RuntimeException {
    private static final long serialVersionUID = 1;

    /** Makes one with no message. */
    public GpuException() {}

    /**
     * Makes one with a message.
     *
     * @param message what went wrong
     */
    public GpuException(String message) {
        super(message);
    }

    /**
     * Makes one with a cause.
     *
     * @param cause what led to it
     */
    public GpuException(Throwable cause) {
        super(cause);
    }

    /**
     * Makes one with a message and a cause.
     *
     * @param message what went wrong
     * @param cause what led to it
     */
    public GpuException(String message, Throwable cause) {
        super(message, cause);
    }
}
