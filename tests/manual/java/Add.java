import edu.rit.gpu.Kernel;
import edu.rit.gpu.ReadOnly;

/** Adds the first elements of one array to those of another. */
interface Add extends Kernel {
    void add(@ReadOnly int[] from, int[] to, int count);
}
