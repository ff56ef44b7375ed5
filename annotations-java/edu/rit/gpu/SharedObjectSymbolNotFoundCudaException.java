package edu.rit.gpu;

/** A module uses a symbol that nothing defines. */
public class SharedObjectSymbolNotFoundCudaException extends CudaException {
    private static final long serialVersionUID = 1;

    /** Makes one with no message. */
    public SharedObjectSymbolNotFoundCudaException() {}

    /**
     * Makes one with a message.
     *
     * @param message what went wrong
     */
    public SharedObjectSymbolNotFoundCudaException(String message) {
        super(message);
    }

    /**
     * Makes one with a cause.
     *
     * @param cause what led to it
     */
    public SharedObjectSymbolNotFoundCudaException(Throwable cause) {
        super(cause);
    }

    /**
     * Makes one with a message and a cause.
     *
     * @param message what went wrong
     * @param cause what led to it
     */
    public SharedObjectSymbolNotFoundCudaException(String message, Throwable cause) {
        super(message, cause);
    }
}
