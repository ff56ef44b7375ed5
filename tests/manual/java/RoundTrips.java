import edu.rit.gpu.*;
import edu.rit.gpu.Module;
import java.lang.reflect.Array;
import java.nio.ByteBuffer;
import java.util.function.Consumer;

/** Sends every type of argument and of variable through the kernels of the module that it is given, and back. */
public class RoundTrips {
    static final int LENGTH = 5;
    static final int ROWS = 3;

    private interface ArrayByte extends Kernel {
        void arrayByte(GpuByteArray values);
    }

    private interface MatrixByte extends Kernel {
        void matrixByte(GpuByteMatrix values);
    }

    private interface ArrayShort extends Kernel {
        void arrayShort(GpuShortArray values);
    }

    private interface MatrixShort extends Kernel {
        void matrixShort(GpuShortMatrix values);
    }

    private interface ArrayInt extends Kernel {
        void arrayInt(GpuIntArray values);
    }

    private interface MatrixInt extends Kernel {
        void matrixInt(GpuIntMatrix values);
    }

    private interface ArrayLong extends Kernel {
        void arrayLong(GpuLongArray values);
    }

    private interface MatrixLong extends Kernel {
        void matrixLong(GpuLongMatrix values);
    }

    private interface ArrayFloat extends Kernel {
        void arrayFloat(GpuFloatArray values);
    }

    private interface MatrixFloat extends Kernel {
        void matrixFloat(GpuFloatMatrix values);
    }

    private interface ArrayDouble extends Kernel {
        void arrayDouble(GpuDoubleArray values);
    }

    private interface MatrixDouble extends Kernel {
        void matrixDouble(GpuDoubleMatrix values);
    }

    private interface ArrayStruct extends Kernel {
        void arrayStruct(GpuVbl values);
    }

    private interface MatrixStruct extends Kernel {
        void matrixStruct(GpuStructMatrix<Particle> values);
    }

    private interface Globals extends Kernel {
        void globals();
    }

    private interface Primitives extends Kernel {
        void primitives(
                byte b, long l, boolean flag, char c, float f, short s, double d, boolean wideFlag, int i, long[] out);
    }

    private interface Shape extends Kernel {
        void shape(int[] out);
    }

    private interface Weigh extends Kernel {
        void weigh(GpuIntArray values, int far);
    }

    private interface PlainBytes extends Kernel {
        void arrayByte(byte[] values);
    }

    private interface PlainChars extends Kernel {
        void arrayShort(char[] values);
    }

    private interface PlainDoubles extends Kernel {
        void arrayDouble(double[] values);
    }

    static Gpu gpu;
    static Module module;

    public static void main(String[] args) throws Exception {
        gpu = Gpu.gpu();
        gpu.ensureComputeCapability(7, 5);
        module = gpu.getModule(args[0]);
        arraysAndMatrices();
        scalars();
        primitives();
        plainArrays();
        ranges();
        largeCopies();
        shapes();
        sharedMemory();
    }

    static <K extends Kernel> K kernel(Class<K> type, int cols, int rows) {
        K kernel = module.getKernel(type);
        kernel.setBlockDim(cols);
        kernel.setGridDim(1, rows);
        return kernel;
    }

    static void arraysAndMatrices() throws Exception {
        ArrayByte arrayByte = kernel(ArrayByte.class, LENGTH, 1);
        checkArray(gpu.getByteArray(LENGTH), arrayByte::arrayByte);
        checkArray(module.getByteArray("fiveByte", LENGTH), arrayByte::arrayByte);
        checkMatrix(gpu.getByteMatrix(ROWS, LENGTH), kernel(MatrixByte.class, LENGTH, ROWS)::matrixByte);

        ArrayShort arrayShort = kernel(ArrayShort.class, LENGTH, 1);
        checkArray(gpu.getShortArray(LENGTH), arrayShort::arrayShort);
        checkArray(module.getShortArray("fiveShort", LENGTH), arrayShort::arrayShort);
        checkMatrix(gpu.getShortMatrix(ROWS, LENGTH), kernel(MatrixShort.class, LENGTH, ROWS)::matrixShort);

        ArrayInt arrayInt = kernel(ArrayInt.class, LENGTH, 1);
        checkArray(gpu.getIntArray(LENGTH), arrayInt::arrayInt);
        checkArray(module.getIntArray("fiveInt", LENGTH), arrayInt::arrayInt);
        checkMatrix(gpu.getIntMatrix(ROWS, LENGTH), kernel(MatrixInt.class, LENGTH, ROWS)::matrixInt);

        ArrayLong arrayLong = kernel(ArrayLong.class, LENGTH, 1);
        checkArray(gpu.getLongArray(LENGTH), arrayLong::arrayLong);
        checkArray(module.getLongArray("fiveLong", LENGTH), arrayLong::arrayLong);
        checkMatrix(gpu.getLongMatrix(ROWS, LENGTH), kernel(MatrixLong.class, LENGTH, ROWS)::matrixLong);

        ArrayFloat arrayFloat = kernel(ArrayFloat.class, LENGTH, 1);
        checkArray(gpu.getFloatArray(LENGTH), arrayFloat::arrayFloat);
        checkArray(module.getFloatArray("fiveFloat", LENGTH), arrayFloat::arrayFloat);
        checkMatrix(gpu.getFloatMatrix(ROWS, LENGTH), kernel(MatrixFloat.class, LENGTH, ROWS)::matrixFloat);

        ArrayDouble arrayDouble = kernel(ArrayDouble.class, LENGTH, 1);
        checkArray(gpu.getDoubleArray(LENGTH), arrayDouble::arrayDouble);
        checkArray(module.getDoubleArray("fiveDouble", LENGTH), arrayDouble::arrayDouble);
        checkMatrix(gpu.getDoubleMatrix(ROWS, LENGTH), kernel(MatrixDouble.class, LENGTH, ROWS)::matrixDouble);

        ArrayStruct arrayStruct = kernel(ArrayStruct.class, LENGTH, 1);
        checkArray(gpu.getStructArray(Particle.class, LENGTH), arrayStruct::arrayStruct);
        checkArray(module.getStructArray("fiveStruct", Particle.class, LENGTH), arrayStruct::arrayStruct);
        checkMatrix(gpu.getStructMatrix(Particle.class, ROWS, LENGTH), kernel(MatrixStruct.class, LENGTH, ROWS)::matrixStruct);
    }

    static Object mirrorOf(GpuVbl variable) throws Exception {
        return variable.getClass().getField("item").get(variable);
    }

    /** A byte widens to any of the six types. */
    static void set(Object row, int index, int value) {
        Array.set(row, index, row instanceof Particle[] ? new Particle(value) : (Object) (byte) value);
    }

    static int get(Object row, int index) {
        return row instanceof Particle[] structs ? structs[index].value() : (int) Array.getDouble(row, index);
    }

    static <A extends GpuArray> void checkArray(A array, Consumer<A> kernel) throws Exception {
        Object item = mirrorOf(array);
        for (int i = 0; i < LENGTH; i++) set(item, i, 7 * i - 20);
        array.hostToDev();
        kernel.accept(array);
        Check.equal(-20, get(item, 0));
        array.devToHost();
        for (int i = 0; i < LENGTH; i++) Check.equal(3 * (7 * i - 20) + i, get(item, i));
        array.free();
    }

    static <M extends GpuMatrix> void checkMatrix(M matrix, Consumer<M> kernel) throws Exception {
        Object[] item = (Object[]) mirrorOf(matrix);
        for (int row = 0; row < ROWS; row++) {
            for (int col = 0; col < LENGTH; col++) set(item[row], col, 9 * row - 4 * col);
        }
        matrix.hostToDev();
        kernel.accept(matrix);
        matrix.devToHost();
        for (int row = 0; row < ROWS; row++) {
            for (int col = 0; col < LENGTH; col++) Check.equal(37 * row - 11 * col, get(item[row], col));
        }
    }

    static void scalars() {
        GpuByteVbl b = module.getByteVbl("oneByte");
        GpuShortVbl s = module.getShortVbl("oneShort");
        GpuIntVbl i = module.getIntVbl("oneInt");
        GpuLongVbl l = module.getLongVbl("oneLong");
        GpuFloatVbl f = module.getFloatVbl("oneFloat");
        GpuDoubleVbl d = module.getDoubleVbl("oneDouble");
        GpuStructVbl<Particle> p = module.getStructVbl("oneStruct", Particle.class);
        b.item = -40;
        s.item = -10_000;
        i.item = -700_000_000;
        l.item = -(1L << 60);
        f.item = -0.25f;
        d.item = 0x1p100;
        p.item = new Particle(-9);
        GpuVbl[] all = {b, s, i, l, f, d, p};
        for (GpuVbl each : all) each.hostToDev();
        for (GpuVbl each : all) each.free();
        module.getKernel(Globals.class).globals();
        for (GpuVbl each : all) each.devToHost();
        Check.equal(
                new Object[] {(byte) -119, (short) -29_998, -2_099_999_997, -(3L << 60) + 4, 4.25f, 0x3p100, -20},
                new Object[] {b.item, s.item, i.item, l.item, f.item, d.item, p.item.value()});

        GpuStructVbl<Particle> own = gpu.getStructVbl(Particle.class);
        own.item = new Particle(11);
        own.hostToDev();
        module.getKernel(ArrayStruct.class).arrayStruct(own);
        own.devToHost();
        Check.equal(33, own.item.value());
    }

    static void primitives() {
        long[] out = new long[9];
        long l = Long.MIN_VALUE + 5;
        Primitives kernel = module.getKernel(Primitives.class);
        for (boolean flag : new boolean[] {true, false}) {
            kernel.primitives((byte) -3, l, flag, '\ufffe', -1.5f, (short) -300, -Math.PI, !flag, -70_000, out);
            long f = Float.floatToIntBits(-1.5f);
            long d = Double.doubleToLongBits(-Math.PI);
            Check.equal(new long[] {-3, l, flag ? 1 : 0, 0xfffe, f, -300, d, flag ? 0 : 1, -70_000}, out);
        }
    }

    static void plainArrays() {
        byte[] bytes = {-1, 2, 3};
        kernel(PlainBytes.class, 2, 1).arrayByte(bytes);
        Check.equal(new byte[] {-3, 7, 3}, bytes);
        char[] chars = {1000, 2000};
        kernel(PlainChars.class, 2, 1).arrayShort(chars);
        Check.equal(new char[] {3000, 6001}, chars);
        double[] doubles = {0.5, -2};
        kernel(PlainDoubles.class, 2, 1).arrayDouble(doubles);
        Check.equal(new double[] {1.5, -5}, doubles);

        Add add = kernel(Add.class, 2, 1);
        int[] both = {4, 5};
        add.add(both, both, 2);
        add.add(new int[0], both, 0);
        Check.equal(new int[] {8, 10}, both);
    }

    static void ranges() {
        GpuIntArray array = gpu.getIntArray(6, 3);
        Check.equal(new int[] {6, 3, 3}, new int[] {array.length(), array.cpuLength(), array.item.length});
        System.arraycopy(new int[] {1, 2, 3}, 0, array.item, 0, 3);
        array.hostToDev();
        array.hostToDev(3, 1, 2);
        array.hostToDev(6, 3, 0);
        array.devToHost(1, 2, 2);
        Check.equal(new int[] {1, 3, 2}, array.item);
        array.devToHost(2);
        Check.equal(new int[] {1, 2, 2}, array.item);
        GpuIntArray unmirrored = gpu.getIntArray(4, 0);
        unmirrored.hostToDev();
        unmirrored.devToHost();

        GpuShortMatrix matrix = gpu.getShortMatrix(4, 5, 2, 3);
        Check.equal(
                new int[] {4, 5, 2, 3}, new int[] {matrix.rows(), matrix.cols(), matrix.cpuRows(), matrix.cpuCols()});
        matrix.item[0] = new short[] {1, 2, 3};
        matrix.item[1] = new short[] {4, 5, 6};
        matrix.hostToDev();
        matrix.hostToDev(2, 1, 0, 1, 2, 2);
        matrix.devToHost(0, 0, 1, 1, 2, 2);
        Check.equal(new short[][] {{5, 6, 3}, {2, 3, 6}}, matrix.item);
        matrix.devToHost(1, 1);
        Check.equal(new short[][] {{1, 6, 3}, {2, 3, 6}}, matrix.item);

        GpuStructMatrix<Particle> structs = gpu.getStructMatrix(Particle.class, 3, 3, 2, 2);
        structs.item[0][1] = new Particle(1);
        structs.item[1][1] = new Particle(2);
        structs.hostToDev(1, 2, 0, 1, 2, 1);
        structs.devToHost(0, 1, 2, 2, 1, 1);
        Check.equal(2, structs.item[0][1].value());
    }

    /** More than one batch of short rows, long rows, and more than one batch of structs. */
    static void largeCopies() {
        for (int cols : new int[] {5000, 9000}) {
            GpuLongMatrix matrix = gpu.getLongMatrix(600_000 / cols, cols);
            for (int row = 0; row < matrix.rows(); row++) matrix.item[row][cols - 1 - row] = row + 1;
            matrix.hostToDev();
            for (int row = 0; row < matrix.rows(); row++) matrix.item[row] = new long[cols];
            matrix.devToHost();
            for (int row = 0; row < matrix.rows(); row++) Check.equal(row + 1L, matrix.item[row][cols - 1 - row]);
        }
        GpuStructArray<Page> pages = gpu.getStructArray(Page.class, 300);
        for (int i = 0; i < 300; i++) pages.item[i] = new Page(i);
        pages.hostToDev();
        pages.devToHost(0, 1, 299);
        for (int i = 0; i < 299; i++) Check.equal(i + 1, pages.item[i].number);
    }

    private static final class Page extends Struct {
        int number;

        Page(int number) {
            this.number = number;
        }

        public static long sizeof() {
            return 4096;
        }

        @Override
        public void toStruct(ByteBuffer buf) {
            buf.putInt(number);
        }

        @Override
        public void fromStruct(ByteBuffer buf) {
            number = buf.getInt();
        }
    }

    static void shapes() {
        Shape kernel = module.getKernel(Shape.class);
        checkShape(kernel, 1, 1, 1, 1, 1, 1, 1);
        kernel.setGridDim(2, 3, 4);
        kernel.setBlockDim(5, 2, 3);
        kernel.setCacheConfig(CacheConfig.CU_FUNC_CACHE_PREFER_L1);
        checkShape(kernel, 2, 3, 4, 5, 2, 3, 720);
        checkShape(module.getKernel(Shape.class), 1, 1, 1, 1, 1, 1, 1);
        kernel.setGridDim(7);
        kernel.setBlockDim(3, 2);
        checkShape(kernel, 7, 1, 1, 3, 2, 1, 42);
    }

    static void checkShape(Shape kernel, int... sizesAndThreads) {
        int[] out = new int[7];
        kernel.shape(out);
        Check.equal(sizesAndThreads, out);
    }

    static void sharedMemory() {
        GpuIntArray weights = module.getIntArray("weights", 4);
        GpuIntArray values = gpu.getIntArray(128);
        for (int i = 0; i < 4; i++) weights.item[i] = 2 + i;
        long expected = 0;
        for (int i = 0; i < 128; i++) {
            values.item[i] = 5 * i;
            expected += 5 * i * weights.item[5 * i & 3];
        }
        weights.hostToDev();
        values.hostToDev();
        gpu.setCacheConfig(CacheConfig.of(1));
        Check.equal(CacheConfig.CU_FUNC_CACHE_PREFER_SHARED, gpu.getCacheConfig());
        Weigh kernel = module.getKernel(Weigh.class);
        kernel.setGridDim(2);
        kernel.setBlockDim(64);
        kernel.setDynamicSharedMemorySize(60_000);
        kernel.weigh(values, 15_000 - 64);
        GpuLongVbl total = module.getLongVbl("total");
        total.devToHost();
        Check.equal(expected, total.item);
    }
}
