import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;

/** Calls generated nests on good inputs and on bad ones, and prints all that a program could observe. */
final class NestDriver {
    private final Map<String, Method> kernels = new HashMap<>();
    private final List<String> chosen;
    private final StringBuilder out = new StringBuilder();
    private Method kernel;
    private Random random;

    /** Runs only the chosen methods, if there are any. */
    NestDriver(Class<?> holder, String[] chosen) {
        for (Method method : holder.getDeclaredMethods()) kernels.put(method.getName(), method);
        this.chosen = List.of(chosen);
    }

    /** Each set of sizes gets arguments of its own, which are spoiled after a call that may have remembered them. */
    void run(String name, long seed, List<Operand> operands, int[][] sizeSets) {
        if (!chosen.isEmpty() && !chosen.contains(name)) return;
        kernel = kernels.get(name);
        random = new Random(seed);
        int bufferKind = random.nextInt(NestMemory.BUFFER_KINDS);
        for (int set = 0; set < sizeSets.length; set++) {
            if (set == sizeSets.length - 1) bufferKind = random.nextInt(NestMemory.BUFFER_KINDS);
            NestInputs inputs = new NestInputs(operands, sizeSets[set], bufferKind, random);
            sometimesCollect();
            call(inputs, Arrays.toString(sizeSets[set]));
            for (int hazards = set == 0 ? 0 : random.nextInt(1, 3); hazards > 0; hazards--) {
                sometimesCollect();
                String hazard = inputs.spoil();
                sometimesCollect();
                call(inputs, hazard);
            }
            if (set != 1) continue;

            // New tables may now come to lie where the old ones did.
            inputs = null;
            System.gc();
            inputs = new NestInputs(operands, sizeSets[set], bufferKind, random);
            call(inputs, "anew, ".concat(inputs.spoil()));
        }
        System.out.print(out);
        out.setLength(0);
    }

    private void sometimesCollect() {
        if (random.nextInt(6) == 0) System.gc();
    }

    private void call(NestInputs inputs, String what) {
        inputs.memory.refill(random, random.nextInt(8) == 0);
        out.append(kernel.getName()).append(' ').append(what).append(": ");
        try {
            out.append(kernel.invoke(null, inputs.toArray()));
        } catch (InvocationTargetException e) {
            // A segment's message has its address.
            out.append(e.getCause().toString().replaceAll("0x\\w+|@\\w+", ""));
            for (StackTraceElement frame : e.getCause().getStackTrace()) {
                out.append(" at ").append(frame.getMethodName()).append(':').append(frame.getLineNumber());
                if (frame.getMethodName().equals(kernel.getName())) break;
            }
        } catch (IllegalAccessException e) {
            throw new AssertionError(e);
        }
        out.append(' ').append(Long.toHexString(inputs.memory.digest())).append('\n');
    }
}
