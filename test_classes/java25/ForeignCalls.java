// Calls into the C library and back: scalars, structs by value, variadic arguments, errno, callbacks from a thread that
// C made, and an array that the device wrote, lent to a system call.
// needs: strict
// offloads: ForeignCalls.fill
// options: --enable-native-access=ALL-UNNAMED
import static java.lang.foreign.ValueLayout.*;

import craton.gpu.GpuKernel;
import java.lang.foreign.*;
import java.lang.invoke.*;
import java.util.Arrays;

@SuppressWarnings("restricted")
public class ForeignCalls {
    static final Linker LINKER = Linker.nativeLinker();

    static MethodHandle c(String name, FunctionDescriptor type, Linker.Option... options) {
        return LINKER.downcallHandle(LINKER.defaultLookup().findOrThrow(name), type, options);
    }

    static MemorySegment callback(String name, FunctionDescriptor type, Arena arena) throws Exception {
        return LINKER.upcallStub(MethodHandles.lookup().findStatic(ForeignCalls.class, name, type.toMethodType()), type, arena);
    }

    static int descending(MemorySegment a, MemorySegment b) {
        if (a.get(JAVA_INT, 0) == 9) System.gc();
        return b.get(JAVA_INT, 0) - a.get(JAVA_INT, 0);
    }

    static MemorySegment onThread(MemorySegment argument) {
        System.out.println("daemon " + Thread.currentThread().isDaemon());
        return MemorySegment.ofAddress(argument.address() + 1);
    }

    @GpuKernel
    static void fill(int[] values) {
        for (int i = 0; i < values.length; i++) values[i] = i * 3;
    }

    static void downcalls(Arena arena) throws Throwable {
        System.out.println(c("strlen", FunctionDescriptor.of(JAVA_LONG, ADDRESS)).invoke(arena.allocateFrom("zwölf")));
        System.out.println(c("ldexpf", FunctionDescriptor.of(JAVA_FLOAT, JAVA_FLOAT, JAVA_INT)).invoke(-1.5f, 3));
        MemoryLayout pair = MemoryLayout.structLayout(JAVA_LONG, JAVA_LONG);
        MemorySegment divided = (MemorySegment) c("ldiv", FunctionDescriptor.of(pair, JAVA_LONG, JAVA_LONG)).invoke(arena, -17L, 5L);
        System.out.println(Arrays.toString(divided.toArray(JAVA_LONG)));
        MemorySegment text = arena.allocate(64);
        c("snprintf", FunctionDescriptor.of(JAVA_INT, ADDRESS, JAVA_LONG, ADDRESS, JAVA_INT, JAVA_DOUBLE), Linker.Option.firstVariadicArg(3))
                .invoke(text, 64L, arena.allocateFrom("%d and %.2f"), 7, 0.125);
        System.out.println(text.getString(0));
        MemorySegment state = arena.allocate(Linker.Option.captureStateLayout());
        Object closed = c("close", FunctionDescriptor.of(JAVA_INT, JAVA_INT), Linker.Option.captureCallState("errno")).invoke(state, -1);
        System.out.println(closed + " errno " + state.get(JAVA_INT, 0));
    }

    static void upcalls(Arena arena) throws Throwable {
        AddressLayout toInt = ADDRESS.withTargetLayout(JAVA_INT);
        MemorySegment numbers = arena.allocateFrom(JAVA_INT, 3, 9, -4, 7, 0);
        c("qsort", FunctionDescriptor.ofVoid(ADDRESS, JAVA_LONG, JAVA_LONG, ADDRESS))
                .invoke(numbers, 5L, 4L, callback("descending", FunctionDescriptor.of(JAVA_INT, toInt, toInt), arena));
        System.out.println(Arrays.toString(numbers.toArray(JAVA_INT)));
        MemorySegment cell = arena.allocate(JAVA_LONG);
        c("pthread_create", FunctionDescriptor.of(JAVA_INT, ADDRESS, ADDRESS, ADDRESS, ADDRESS)).invoke(cell, MemorySegment.NULL,
                callback("onThread", FunctionDescriptor.of(ADDRESS, ADDRESS), arena), MemorySegment.ofAddress(41));
        c("pthread_join", FunctionDescriptor.of(JAVA_INT, JAVA_LONG, ADDRESS)).invoke(cell.get(JAVA_LONG, 0), cell);
        System.out.println(cell.get(JAVA_LONG, 0) + " with threads " + Thread.activeCount());
    }

    static void lentArrays() throws Throwable {
        int[] values = new int[1 << 18], pipe = new int[2], back = new int[4];
        fill(values);
        Linker.Option critical = Linker.Option.critical(true);
        FunctionDescriptor transfer = FunctionDescriptor.of(JAVA_LONG, JAVA_INT, ADDRESS, JAVA_LONG);
        c("pipe", FunctionDescriptor.of(JAVA_INT, ADDRESS), critical).invoke(MemorySegment.ofArray(pipe));
        System.out.println(c("write", transfer, critical).invoke(pipe[1], MemorySegment.ofArray(values).asSlice(400_000), 12L));
        c("read", transfer, critical).invoke(pipe[0], MemorySegment.ofArray(back).asSlice(4), 12L);
        System.out.println(Arrays.toString(back));
    }

    public static void main(String[] args) throws Throwable {
        try (Arena arena = Arena.ofShared()) {
            downcalls(arena);
            upcalls(arena);
        }
        lentArrays();
    }
}
