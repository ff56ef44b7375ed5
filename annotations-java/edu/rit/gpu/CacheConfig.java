package edu.rit.gpu;

/** A preference for how a multiprocessor's memory is divided between L1 cache and shared memory. It is only a hint. */
public enum CacheConfig {
    /** No preference. */
    CU_FUNC_CACHE_PREFER_NONE,
    /** More shared memory. */
    CU_FUNC_CACHE_PREFER_SHARED,
    /** More cache. */
    CU_FUNC_CACHE_PREFER_L1,
    /** As much of one as of the other. */
    CU_FUNC_CACHE_PREFER_EQUAL;

    /** The driver's number for it. */
    public final int value = ordinal();

    /**
     * {@return the preference with this number}
     *
     * @param value the driver's number for it
     * @throws IllegalArgumentException if there is none
     */
    public static CacheConfig of(int value) {
        for (CacheConfig each : values()) {
            if (each.value == value) return each;
        }
        throw new IllegalArgumentException("there is no cache configuration " + value);
    }
}
