package edu.rit.gpu;

/** An error of the CUDA driver. Those that have no subclass are thrown as this class itself. */
public class CudaException extends GpuException {
    private static final long serialVersionUID = 1;

    /** Makes one with no message. */
    public CudaException() {}

    /**
     * Makes one with a message.
     *
     * @param message what went wrong
     */
    public CudaException(String message) {
        super(message);
    }

    /**
     * Makes one with a cause.
     *
     * @param cause what led to it
     */
    public CudaException(Throwable cause) {
        super(cause);
    }

    /**
     * Makes one with a message and a cause.
     *
     * @param message what went wrong
     * @param cause what led to it
     */
    public CudaException(String message, Throwable cause) {
        super(message, cause);
    }
}
