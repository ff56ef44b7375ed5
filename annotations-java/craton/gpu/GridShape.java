package craton.gpu;

/** How the iterations of a {@link GpuKernel} are meant to map to GPU threads. It never changes a result. */
public enum GridShape {
    /** One thread for each element. */
    ELEMENTWISE,

    /** One thread for each row, which walks the row in order. */
    ROW_PER_THREAD,

    /** The threads of a block merge their integer reductions in shared memory, and update the result once. */
    BLOCK_REDUCTION
}
