package edu.rit.gpu;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Promises that a kernel does not write a plain Java array, which then need not be copied back. Any other array is
 * copied back whole after each call. If the promise is broken, the array's contents are unspecified.
 *
 * <p>Parallel Java 2 has neither this nor such parameters.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.PARAMETER)
public @interface ReadOnly {}
