import edu.rit.gpu.*;
import edu.rit.gpu.Module;

/** Passes arrays back and forth between offloaded loops and hand-written kernels. */
public class PlainArrays {
    static final int LENGTH = 8192;

    interface Crash extends Kernel {
        void crash(int[] values, long nowhere);
    }

    static Gpu gpu;
    static Module module;

    static Add newAdd() {
        Add add = module.getKernel(Add.class);
        add.setBlockDim(256);
        add.setGridDim(LENGTH / 256);
        return add;
    }

    static void fill(int[] values, int factor) {
        for (int i = 0; i < values.length; i++) values[i] = factor * i;
    }

    static void triple(int[] values) {
        for (int i = 0; i < values.length; i++) values[i] *= 3;
    }

    static int[] filled(int factor) {
        int[] values = new int[LENGTH];
        fill(values, factor);
        return values;
    }

    static void expect(int factor, int[] values) {
        for (int i = 0; i < values.length; i++) {
            if (values[i] != factor * i) Check.equal(factor * i, values[i]);
        }
    }

    public static void main(String[] args) throws Exception {
        gpu = Gpu.gpu();
        module = gpu.getModule("kernels.ptx");
        switch (args[0]) {
            case "shared" -> shared();
            case "repeated" -> repeated();
            case "threads" -> threads();
            case "crash" -> crash();
            default -> failing();
        }
    }

    static void shared() {
        int[] from = filled(1);
        int[] to = filled(2);
        Add add = newAdd();
        for (int round = 0; round < 3; round++) {
            add.add(from, to, LENGTH);
            triple(to);
        }
        expect(93, to);
        expect(1, from);
    }

    static void repeated() {
        int[] from = filled(1);
        int[] to = filled(2);
        Add add = newAdd();
        for (int round = 1; round <= 5; round++) {
            add.add(from, to, LENGTH);
            expect(2 + round, to);
        }
    }

    static void threads() throws InterruptedException {
        int[] from = filled(1);
        int[][] own = {filled(1), filled(2), filled(3)};
        Thread[] threads = new Thread[own.length];
        for (int t = 0; t < threads.length; t++) {
            int[] to = own[t];
            threads[t] = new Thread(() -> {
                Add add = newAdd();
                for (int round = 0; round < 3; round++) {
                    add.add(from, to, LENGTH);
                    to[0] = 0;
                    triple(to);
                    System.gc();
                }
            });
            threads[t].start();
        }
        for (Thread thread : threads) thread.join();
        for (int t = 0; t < threads.length; t++) expect(27 * (t + 1) + 39, own[t]);
    }

    /** The log must replay launches from before and after the checkpoint, each from the contents that it saw. */
    static void crash() {
        GpuIntArray variable = gpu.getIntArray(1);
        int[] from = filled(1);
        int[] to = filled(2);
        int[] before = new int[LENGTH];
        copy(to, before);
        newAdd().add(from, to, LENGTH);
        triple(to);
        int[] victim = filled(7);
        Crash crash = module.getKernel(Crash.class);
        crash.setBlockDim(64);
        Check.fails(LaunchFailedCudaException.class, () -> crash.crash(victim, 0));
        expect(1, from);
        expect(2, before);
        expect(9, to);
        expect(7, victim);

        Check.fails(LaunchFailedCudaException.class, () -> crash.crash(victim, 0));
        Check.fails(LaunchFailedCudaException.class, variable::devToHost);
        variable.free();
        triple(victim);
        expect(21, victim);
    }

    static void copy(int[] from, int[] to) {
        for (int i = 0; i < from.length; i++) to[i] = from[i];
    }

    static void failing() {
        Add add = newAdd();
        int[] from = filled(1);
        int[] to = filled(2);
        int[] small = {1, 2};
        int factor = 2;
        for (int round = 0; round < 3; round++) {
            try {
                add.add(from, to, LENGTH);
                factor++;
                add.add(to, small, 0);
            } catch (CudaException e) {
                System.out.println(e);
            }
            triple(to);
            factor *= 3;
        }
        expect(1, from);
        expect(factor, to);
        Check.equal(new int[] {1, 2}, small);
    }
}
