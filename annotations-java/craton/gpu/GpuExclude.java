package craton.gpu;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Keeps a method on the CPU: it is never analysed and never offloaded. It wins over {@link GpuKernel}, and does not
 * pass to overriding methods.
 */
@Documented
@Retention(RetentionPolicy.CLASS)
@Target(ElementType.METHOD)
public @interface GpuExclude {
    /** {@return why, for readers of the source and of the {@code gpu.offload} log} */
    String reason() default "";
}
