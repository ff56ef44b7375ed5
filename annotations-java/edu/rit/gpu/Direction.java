package edu.rit.gpu;

/** Which way a copy goes. */
enum Direction {
    TO_DEVICE,
    TO_HOST
}
