import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.management.ManagementFactory;

/** Calls each method handle until it has a lambda form of its own, which is a hidden class, and drops it. */
public class HandleChurn {
    static int add(int first, int second) { return first + second; }

    public static void main(String[] args) throws Throwable {
        int handles = Integer.parseInt(args[0]);
        MethodHandle add = MethodHandles.lookup()
            .findStatic(HandleChurn.class, "add", MethodType.methodType(int.class, int.class, int.class));
        int right = 0;
        for (int i = 0; i < handles; i++) {
            MethodHandle handle = MethodHandles.insertArguments(add, 0, i);
            int calls = i % 100 == 0 ? 20_000 : 150;
            int sum = 0;
            for (int call = 0; call < calls; call++) sum = (int) handle.invokeExact(sum);
            if (sum == i * calls) right++;
        }
        System.gc();
        long unloaded = ManagementFactory.getClassLoadingMXBean().getUnloadedClassCount();
        System.out.println(right + " right, most unloaded: " + (unloaded > handles * 9 / 10));
    }
}
