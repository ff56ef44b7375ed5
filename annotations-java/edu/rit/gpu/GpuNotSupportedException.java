package edu.rit.gpu;

/** There is no CUDA device or no driver, or the VM is not cratonvm. */
public class GpuNotSupportedException extends GpuException {
    private static final long serialVersionUID = 1;

    /** Makes one with no message. */
    public GpuNotSupportedException() {}

    /**
     * Makes one with a message.
     *
     * @param message what went wrong
     */
    public GpuNotSupportedException(String message) {
        super(message);
    }

    /**
     * Makes one with a cause.
     *
     * @param cause what led to it
     */
    public GpuNotSupportedException(Throwable cause) {
        super(cause);
    }

    /**
     * Makes one with a message and a cause.
     *
     * @param message what went wrong
     * @param cause what led to it
     */
    public GpuNotSupportedException(String message, Throwable cause) {
        super(message, cause);
    }
}
