import edu.rit.gpu.*;
import edu.rit.gpu.Module;
import java.io.FileNotFoundException;
import java.nio.ByteBuffer;

/** Makes each mistake that the API documents, and then shows that the device still works. */
public class Misuse {
    static final Class<IllegalArgumentException> ARGUMENT = IllegalArgumentException.class;
    static final Class<IndexOutOfBoundsException> RANGE = IndexOutOfBoundsException.class;
    static final Class<NullPointerException> NULL = NullPointerException.class;
    static final Class<IllegalStateException> STATE = IllegalStateException.class;

    interface ArrayInt extends Kernel {
        void arrayInt(GpuIntArray values);
    }

    interface Absent extends Kernel {
        void absent();
    }

    interface Two extends Kernel {
        void globals();

        void shape(int[] out);
    }

    interface Returning extends Kernel {
        int globals();
    }

    interface TakesRows extends Kernel {
        void matrixInt(int[][] rows);
    }

    static class Unsized extends Struct {
        @Override
        public void toStruct(ByteBuffer buf) {}

        @Override
        public void fromStruct(ByteBuffer buf) {}
    }

    static Gpu gpu;
    static Module module;

    public static void main(String[] args) throws Exception {
        gpu = Gpu.gpu();
        module = gpu.getModule("kernels.ptx");
        modules();
        variables();
        launches();
    }

    static void modules() {
        Check.fails(GpuException.class, () -> gpu.ensureComputeCapability(99, 0));
        Check.fails(RANGE, () -> Gpu.setDeviceNumbers(new int[] {Gpu.deviceCount()}));
        Check.fails(ARGUMENT, () -> CacheConfig.of(4));
        Check.fails(NULL, () -> gpu.setCacheConfig(null));
        Check.fails(NULL, () -> gpu.getModule(null));
        Check.fails(FileNotFoundException.class, () -> gpu.getModule("absent.ptx"));
        Check.fails(InvalidImageCudaException.class, () -> gpu.getModule("bad.ptx"));
        Check.fails(InvalidImageCudaException.class, () -> gpu.getModule("short.fatbin"));
        Check.fails(NULL, () -> module.getKernel(null));
        Check.fails(NotFoundCudaException.class, () -> module.getKernel(Absent.class));
        Check.fails(ARGUMENT, () -> module.getKernel(Kernel.class));
        Check.fails(ARGUMENT, () -> module.getKernel(Two.class));
        Check.fails(ARGUMENT, () -> module.getKernel(Returning.class));
        Check.fails(ARGUMENT, () -> module.getKernel(TakesRows.class));
        Check.fails(NULL, () -> module.getIntVbl(null));
        Check.fails(NotFoundCudaException.class, () -> module.getIntVbl("absent"));
        Check.fails(RANGE, module.getLongVbl("oneInt")::devToHost);
        GpuIntArray overlong = module.getIntArray("fiveInt", 6);
        overlong.hostToDev(5);
        Check.fails(RANGE, overlong::hostToDev);
    }

    static void variables() {
        Check.fails(ARGUMENT, () -> gpu.getIntArray(0));
        Check.fails(ARGUMENT, () -> gpu.getIntArray(2, 3));
        Check.fails(ARGUMENT, () -> gpu.getIntArray(2, -1));
        Check.fails(ARGUMENT, () -> gpu.getIntMatrix(2, 0));
        Check.fails(ARGUMENT, () -> gpu.getIntMatrix(2, 2, 3, 2));
        Check.fails(ARGUMENT, () -> gpu.getStructVbl(Unsized.class));
        Check.fails(OutOfMemoryCudaException.class, () -> gpu.getLongMatrix(1 << 20, 1 << 20, 0, 0));
        int most = Integer.MAX_VALUE;
        Check.fails(OutOfMemoryCudaException.class, () -> gpu.getLongMatrix(most, most, 0, 0));
        Check.fails(NULL, gpu.getStructVbl(Particle.class)::hostToDev);
        Check.fails(NULL, gpu.getStructArray(Particle.class, 2)::devToHost);

        GpuIntArray array = gpu.getIntArray(4, 2);
        Check.fails(RANGE, () -> array.hostToDev(3));
        Check.fails(RANGE, () -> array.hostToDev(-1));
        Check.fails(RANGE, () -> array.hostToDev(3, 0, 2));
        Check.fails(RANGE, () -> array.devToHost(1, 0, 2));
        Check.fails(RANGE, () -> array.devToHost(0, most, 2));
        array.free();
        array.free();
        Check.fails(STATE, array::hostToDev);

        GpuIntMatrix matrix = gpu.getIntMatrix(3, 3, 2, 2);
        Check.fails(RANGE, () -> matrix.hostToDev(3, 1));
        Check.fails(RANGE, () -> matrix.hostToDev(0, 2, 0, 0, 1, 2));
        matrix.item[1] = new int[1];
        Check.fails(RANGE, matrix::devToHost);
        matrix.item[1] = null;
        Check.fails(NULL, matrix::hostToDev);
    }

    static void launches() {
        ArrayInt kernel = module.getKernel(ArrayInt.class);
        Check.equal("Misuse$ArrayInt.arrayInt(GpuIntArray) in kernels.ptx", kernel.toString());
        Check.equal(true, kernel.equals(kernel) && !kernel.equals(module.getKernel(ArrayInt.class)));
        Check.fails(ARGUMENT, () -> kernel.setGridDim(9, 0));
        Check.fails(ARGUMENT, () -> kernel.setBlockDim(-1));
        Check.fails(ARGUMENT, () -> kernel.setDynamicSharedMemorySize(-1));
        Check.fails(NULL, () -> kernel.setCacheConfig(null));
        Check.fails(NULL, () -> kernel.arrayInt(null));
        Check.fails(NULL, () -> module.getKernel(Add.class).add(new int[1], null, 0));
        GpuIntArray freed = gpu.getIntArray(1);
        freed.free();
        Check.fails(STATE, () -> kernel.arrayInt(freed));

        GpuIntArray array = gpu.getIntArray(1);
        array.item[0] = 5;
        array.hostToDev();
        kernel.setBlockDim(2048);
        Check.fails(InvalidValueCudaException.class, () -> kernel.arrayInt(array));
        kernel.setBlockDim(1);
        kernel.setDynamicSharedMemorySize(1 << 20);
        Check.fails(InvalidValueCudaException.class, () -> kernel.arrayInt(array));
        kernel.setDynamicSharedMemorySize(0);
        kernel.arrayInt(array);
        array.devToHost();
        Check.equal(15, array.item[0]);
    }
}
