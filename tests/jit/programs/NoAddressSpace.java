/** Gets hot after the process has been refused any more address space. */
public class NoAddressSpace {
    static long first(int n) {
        long hash = 0;
        for (int i = 0; i < n; i++) hash = hash * 31 + i;
        return hash;
    }

    static long second(int n) {
        long hash = 0;
        for (int i = 0; i < n; i++) hash = hash * 37 + i;
        return hash;
    }

    public static void main(String[] args) throws Exception {
        String limit = "read line; prlimit --as=1000000: --pid " + ProcessHandle.current().pid();
        Process limiter = new ProcessBuilder("sh", "-c", limit).start();
        System.out.println(first(100_000));
        limiter.getOutputStream().close();
        System.out.println(limiter.waitFor());
        System.out.println(second(100_000) == second(100_000));
        System.exit(0);
    }
}
