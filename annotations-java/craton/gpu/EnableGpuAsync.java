package craton.gpu;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Says how the kernels of a class are prepared and queued. Under {@code --gpu}, {@link #warmup} compiles them when the
 * class is loaded, so that their first calls do not wait for the driver. A rejected method or a missing device raises
 * nothing.
 */
@Documented
@Retention(RetentionPolicy.CLASS)
@Target(ElementType.TYPE)
public @interface EnableGpuAsync {
    /** {@return how many of the {@link GpuKernel} methods to compile, in declaration order} */
    int warmup() default 0;

    /**
     * {@return how many of a {@link GpuExecutor}'s streams take this class's kernels in turn} Above 1, they run in no
     * set order, so chain those that depend on each other. More than 16 count as 16, and fewer than 1 as 1.
     *
     * <p>A lambda goes by the first class that sets this among those that it calls, else by the class that it is in.
     * Work given to a {@link GpuStream} stays there.
     */
    int streams() default 1;
}
