/**
 * Runs hand-written CUDA kernels from Java, with the interface of Parallel Java 2's package of this name.
 *
 * <pre>
 * interface Saxpy extends Kernel {
 *     void saxpy(int n, float a, GpuFloatArray x, GpuFloatArray y);
 * }
 *
 * Gpu gpu = Gpu.gpu();
 * Saxpy kernel = gpu.getModule("saxpy.ptx").getKernel(Saxpy.class);
 * GpuFloatArray x = gpu.getFloatArray(n), y = gpu.getFloatArray(n);
 * // Fill x.item and y.item.
 * x.hostToDev();
 * y.hostToDev();
 * kernel.setBlockDim(256);
 * kernel.setGridDim((n + 255) / 256);
 * kernel.saxpy(n, 2, x, y);
 * y.devToHost();
 * </pre>
 *
 * <p>It needs cratonvm, but no option. Import {@link edu.rit.gpu.Module} by name, since {@code java.lang} has one too.
 * Variables and kernels are not thread-safe; threads that each have their own may share a {@link edu.rit.gpu.Gpu} and
 * its modules.
 */
package edu.rit.gpu;
