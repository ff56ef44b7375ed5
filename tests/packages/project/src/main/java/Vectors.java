import craton.gpu.GpuKernel;

public final class Vectors {
    private Vectors() {}

    @GpuKernel
    public static void add(int[] a, int[] b, int[] sum) {
        for (int i = 0; i < sum.length; i++) sum[i] = a[i] + b[i];
    }
}
