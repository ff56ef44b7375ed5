package craton.gpu;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Compiles the kernels of a class when the class is loaded, so that their first calls do not wait for the driver.
 * A rejected method or a missing device raises nothing.
 */
@Documented
@Retention(RetentionPolicy.CLASS)
@Target(ElementType.TYPE)
public @interface EnableGpuAsync {
    /** {@return how many of the {@link GpuKernel} methods to compile, in declaration order} */
    int warmup() default 0;
}
