/**
 * Advice to cratonvm on which loops to run on the GPU.
 *
 * <p>A program needs none of it: under {@code --gpu} the VM judges every method that it calls. The annotations widen
 * or narrow what is admitted, and the VM's analyzer has the last word. They do nothing without {@code --gpu}, or on
 * another JVM.
 */
package craton.gpu;
