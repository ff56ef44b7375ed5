import edu.rit.gpu.*;
import edu.rit.gpu.Module;

/** Prints why each of several interfaces is refused by the module that it is given. */
public class Mismatches {
    interface TooFew extends Kernel {
        void add(int[] from, int[] to);
    }

    interface TooWide extends Kernel {
        void add(int[] from, GpuIntArray to, long count);
    }

    interface ByValue extends Kernel {
        void byValue(GpuStructVbl<Particle> particle, int[] out);
    }

    interface Floating extends Kernel {
        void add(int[] from, int[] to, float count);
    }

    public static void main(String[] args) throws Exception {
        Module module = Gpu.gpu().getModule(args[0]);
        refuse(module, TooFew.class);
        refuse(module, TooWide.class);
        refuse(module, ByValue.class);
        if (args[0].endsWith(".ptx")) refuse(module, Floating.class);
    }

    static void refuse(Module module, Class<? extends Kernel> type) {
        System.out.println(Check.fails(IllegalArgumentException.class, () -> module.getKernel(type)));
    }
}
