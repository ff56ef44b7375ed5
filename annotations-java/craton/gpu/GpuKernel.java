package craton.gpu;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Marks a method whose loops are meant for the GPU. With no elements it changes no verdict; it makes the method a
 * candidate for {@link EnableGpuAsync warm-up}.
 *
 * <pre>
 * &#64;GpuKernel(admit = AdmissionHint.ALLOW_INTRINSIC_CALLS)
 * static void roots(double[] in, double[] out) {
 *     for (int i = 0; i &lt; in.length; i++) out[i] = Math.sqrt(in[i]);
 * }
 * </pre>
 *
 * <p>The grid, block and shared-memory elements are launch hints. None changes a result. The VM
 * adjusts one that it cannot honour, and {@code --print-gpu-decisions} says how.
 */
@Documented
@Retention(RetentionPolicy.CLASS)
@Target(ElementType.METHOD)
public @interface GpuKernel {
    /** {@return how iterations are meant to map to GPU threads} */
    GridShape grid() default GridShape.ELEMENTWISE;

    /** {@return the threads of a block along x, or 0 to let the VM choose} */
    int blockX() default 0;

    /** {@return the threads of a block along y, or 0 to let the VM choose} */
    int blockY() default 0;

    /** {@return the threads of a block along z, or 0 to let the VM choose} */
    int blockZ() default 0;

    /** {@return the most shared memory that a block may use for tiles and bins, or 0 to let the VM choose} */
    int sharedBytes() default 0;

    /** {@return the admission rules to lift for this method} Each hint lifts its own rule and no other. */
    AdmissionHint[] admit() default AdmissionHint.STRICT;

    /**
     * {@return the parameters, counted from 1, whose run-time values are compiled into the kernel as constants} Each
     * set of values gets a kernel of its own, up to a cap, past which the general kernel runs. An array stands for its
     * length. An object, or a number that names no parameter, is ignored.
     */
    int[] specialize() default {};
}
