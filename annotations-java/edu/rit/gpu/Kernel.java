package edu.rit.gpu;

/**
 * The settings of a kernel's launches, which last until they are changed. A program extends this interface with one
 * {@code void} method that is named like the kernel and has its parameters, and gets a proxy from
 * {@link Module#getKernel}.
 *
 * <table class="striped">
 * <caption>Parameters</caption>
 * <tr><th>Java<th>CUDA C
 * <tr><td>{@code byte}, {@code short}, {@code int}, {@code long}<td>an integer of that size
 * <tr><td>{@code float}, {@code double}<td>the same
 * <tr><td>{@code char}<td>{@code unsigned short}
 * <tr><td>{@code boolean}<td>{@code int} or {@code bool}
 * <tr><td>a {@link GpuVbl}<td>a pointer to its device memory
 * <tr><td>an array of primitives<td>a pointer to its elements, which the VM copies as needed; see {@link ReadOnly}
 * </table>
 *
 * <p>The method throws {@link NullPointerException} for a null argument, {@link IllegalStateException} for a variable
 * that has been freed, {@link IllegalArgumentException} for one of another device, {@link InvalidValueCudaException}
 * for settings beyond the device's limits, and {@link LaunchFailedCudaException} if the kernel crashes. After any of
 * these, Java's arrays are as they were before the call.
 */
public interface Kernel {
    /**
     * Makes the grid one-dimensional. The default is one block.
     *
     * @param x its blocks along x
     * @throws IllegalArgumentException if a size is below 1
     */
    void setGridDim(int x);

    /**
     * Makes the grid two-dimensional.
     *
     * @param x its blocks along x
     * @param y its blocks along y
     * @throws IllegalArgumentException if a size is below 1
     */
    void setGridDim(int x, int y);

    /**
     * Makes the grid three-dimensional.
     *
     * @param x its blocks along x
     * @param y its blocks along y
     * @param z its blocks along z
     * @throws IllegalArgumentException if a size is below 1
     */
    void setGridDim(int x, int y, int z);

    /**
     * Makes the block one-dimensional. The default is one thread.
     *
     * @param x its threads along x
     * @throws IllegalArgumentException if a size is below 1
     */
    void setBlockDim(int x);

    /**
     * Makes the block two-dimensional.
     *
     * @param x its threads along x
     * @param y its threads along y
     * @throws IllegalArgumentException if a size is below 1
     */
    void setBlockDim(int x, int y);

    /**
     * Makes the block three-dimensional.
     *
     * @param x its threads along x
     * @param y its threads along y
     * @param z its threads along z
     * @throws IllegalArgumentException if a size is below 1
     */
    void setBlockDim(int x, int y, int z);

    /**
     * Sets the kernel's preference between cache and shared memory. By default it has the {@link Gpu}'s.
     *
     * @param config the preference
     */
    void setCacheConfig(CacheConfig config);

    /**
     * Sets the size of a block's {@code extern __shared__} memory. The default is 0, and the limit is the device's,
     * which is above 48 KB.
     *
     * @param size the size in bytes
     * @throws IllegalArgumentException if it is negative
     */
    void setDynamicSharedMemorySize(int size);
}
