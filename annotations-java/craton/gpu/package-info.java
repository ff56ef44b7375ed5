/**
 * Advice to cratonvm on which loops to run on the GPU, and an executor that runs them there asynchronously.
 *
 * <p>A program needs none of it: under {@code --gpu} the VM judges every method that it calls. The annotations widen
 * or narrow what is admitted, and the VM's analyzer has the last word.
 *
 * <p>{@link craton.gpu.GpuExecutor} needs no {@code --gpu}. With no device, or on another JVM, it runs the same code on
 * the CPU.
 */
package craton.gpu;
