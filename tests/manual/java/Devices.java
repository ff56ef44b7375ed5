import edu.rit.gpu.*;
import edu.rit.gpu.Module;

/** What depends on which devices there are, and on how much memory they have. */
public class Devices {
    public static void main(String[] args) throws Exception {
        switch (args[0]) {
            case "none" -> none();
            case "two" -> two();
            case "older" -> older();
            case "frugal" -> frugal();
            default -> forgotten();
        }
    }

    static void none() {
        Check.equal(0, Gpu.deviceCount());
        Check.equal(0, Gpu.allowedDeviceCount());
        Check.fails(GpuNotSupportedException.class, Gpu::gpu);
    }

    static void two() throws Exception {
        Check.equal(2, Gpu.deviceCount());
        Gpu first = Gpu.gpu();
        Check.equal(true, first.toString().startsWith("GPU 1, ") && first.toString().endsWith("capability 7.5"));
        Gpu.setDeviceNumbers(new int[] {1});
        Check.equal(1, Gpu.allowedDeviceCount());
        Check.fails(IllegalStateException.class, Gpu::gpu);
        Gpu.setDeviceNumbers(null);
        Gpu second = Gpu.gpu();
        second.ensureComputeCapability(9, 0);
        Check.equal(true, second.getMultiprocessorCount() > first.getMultiprocessorCount());
        Check.fails(IllegalStateException.class, Gpu::gpu);

        Module onFirst = first.getModule("kernels.ptx");
        Module onSecond = second.getModule("kernels.ptx");
        Misuse.ArrayInt kernel = onFirst.getKernel(Misuse.ArrayInt.class);
        Check.fails(IllegalArgumentException.class, () -> kernel.arrayInt(second.getIntArray(1)));
        int[] large = new int[1 << 18];
        for (Module module : new Module[] {onFirst, onSecond, onFirst}) {
            module.getKernel(Add.class).add(new int[] {5}, large, 1);
        }
        Check.equal(15, large[0]);
    }

    static void older() throws Exception {
        Module module = Gpu.gpu().getModule("kernels.fatbin");
        int[] to = {1};
        Mismatches.TooFew tooFew = module.getKernel(Mismatches.TooFew.class);
        Check.fails(CudaException.class, () -> tooFew.add(to, to));
        module.getKernel(Add.class).add(new int[] {2}, to, 1);
        Check.equal(3, to[0]);
    }

    /** The first call takes room for its two arrays, and the others use that again. */
    static void frugal() throws Exception {
        Add add = Gpu.gpu().getModule("kernels.ptx").getKernel(Add.class);
        int[] to = {0};
        for (int i = 0; i < 100; i++) add.add(new int[] {1}, to, 1);
        Check.equal(100, to[0]);
    }

    /** The device has 256 MB. */
    static void forgotten() throws Exception {
        Gpu gpu = Gpu.gpu();
        Add add = gpu.getModule("kernels.ptx").getKernel(Add.class);
        GpuIntVbl global = gpu.getModule("kernels.ptx").getIntVbl("oneInt");
        for (int i = 0; i < 1000; i++) gpu.getByteArray(1 << 20, 0);
        for (int i = 0; i < 20; i++) gpu.getModule("kernels.ptx");
        // With this much alive, only the lack of room starts a collection.
        GpuByteArray kept = gpu.getByteArray(160 << 20, 0);
        for (int i = 0; i < 20; i++) gpu.getByteArray(20 << 20, 0);
        kept.free();

        // A kernel or a global keeps its module loaded.
        int[] to = {1};
        add.add(to, to, 1);
        global.devToHost();
        Check.equal(2, to[0] + global.item);
    }
}
