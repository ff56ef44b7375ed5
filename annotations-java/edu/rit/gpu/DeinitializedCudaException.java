package edu.rit.gpu;

/** The driver is shutting down. */
public class DeinitializedCudaException extends CudaException {
    private static final long serialVersionUID = 1;

    /** Makes one with no message. */
    public DeinitializedCudaException() {}

    /**
     * Makes one with a message.
     *
     * @param message what went wrong
     */
    public DeinitializedCudaException(String message) {
        super(message);
    }

    /**
     * Makes one with a cause.
     *
     * @param cause what led to it
     */
    public DeinitializedCudaException(Throwable cause) {
        super(cause);
    }

    /**
     * Makes one with a message and a cause.
     *
     * @param message what went wrong
     * @param cause what led to it
     */
    public DeinitializedCudaException(String message, Throwable cause) {
        super(message, cause);
    }
}
