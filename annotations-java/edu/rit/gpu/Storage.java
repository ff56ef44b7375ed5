package edu.rit.gpu;

/** Where a variable's device memory comes from. It is asked only once the variable's sizes have been checked. */
interface Storage {
    DeviceMemory take(long bytes);
}
