package edu.rit.gpu;

/** The driver did not find a file. */
public class FileNotFoundCudaException extends CudaException {
    private static final long serialVersionUID = 1;

    /** Makes one with no message. */
    public FileNotFoundCudaException() {}

    /**
     * Makes one with a message.
     *
     * @param message what went wrong
     */
    public FileNotFoundCudaException(String message) {
        super(message);
    }

    /**
     * Makes one with a cause.
     *
     * @param cause what led to it
     */
    public FileNotFoundCudaException(Throwable cause) {
        super(cause);
    }

    /**
     * Makes one with a message and a cause.
     *
     * @param message what went wrong
     * @param cause what led to it
     */
    public FileNotFoundCudaException(String message, Throwable cause) {
        super(message, cause);
    }
}
