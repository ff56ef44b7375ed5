package craton.gpu;

import java.lang.invoke.MethodType;
import java.lang.reflect.InaccessibleObjectException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.List;

/** A static method that was named by strings. It checks arguments when they are submitted, and not when it runs. */
final class NamedMethod {
    /** Each widens to those after it. A char widens as a short does. */
    private static final List<Class<?>> NUMBERS =
            List.of(Byte.class, Short.class, Integer.class, Long.class, Float.class, Double.class);

    final int streams;
    private final Method method;
    private final String title;
    private final Class<?>[] parameters; // Boxed.
    private final boolean[] arePrimitive;
    private final int outputIndex; // Of a void method's last array; otherwise -1.

    private NamedMethod(Method method, String title) {
        this.method = method;
        this.title = title;
        streams = Natives.ARE_BOUND ? Natives.streamsOfClass(method.getDeclaringClass()) : 0;
        Class<?>[] declared = method.getParameterTypes();
        parameters = MethodType.methodType(void.class, declared).wrap().parameterArray();
        arePrimitive = new boolean[declared.length];
        int lastArray = -1;
        for (int i = 0; i < declared.length; i++) {
            arePrimitive[i] = declared[i].isPrimitive();
            if (declared[i].isArray() || declared[i] == GpuArray.class) lastArray = i;
        }
        outputIndex = method.getReturnType() == void.class ? lastArray : -1;
    }

    static NamedMethod find(ClassLoader loader, String className, String methodName, String descriptor) {
        String binaryName = className.replace('/', '.');
        String title = binaryName + "." + methodName + descriptor;
        try {
            for (Method method : Class.forName(binaryName, false, loader).getDeclaredMethods()) {
                if (!method.getName().equals(methodName) || !descriptorOf(method).equals(descriptor)) continue;
                if (!Modifier.isStatic(method.getModifiers())) throw new GpuCompileException(title + " is not static");
                method.setAccessible(true);
                return new NamedMethod(method, title);
            }
        } catch (ClassNotFoundException | LinkageError | InaccessibleObjectException failure) {
            throw new GpuCompileException("cannot use " + title + ": " + failure, failure);
        }
        throw new GpuCompileException("there is no method " + title);
    }

    private static String descriptorOf(Method method) {
        return MethodType.methodType(method.getReturnType(), method.getParameterTypes()).toMethodDescriptorString();
    }

    /** It has yet to be queued. */
    <R> Submission<R> call(WorkQueue queue, Object[] args) {
        return new Call<R>(queue, null).bindFrom(0, args);
    }

    /** The first argument is the output of `source`. `knownOutput` is that already, or null. */
    <R> Submission<R> callAfter(WorkQueue queue, Submission<?> source, Object knownOutput, Object[] extraArgs) {
        boolean isKnown = knownOutput != null && parameters.length > 0 && accepts(0, knownOutput);
        Call<R> call = new Call<>(queue, isKnown ? null : source);
        if (isKnown) call.bind(0, knownOutput);
        return call.bindFrom(1, extraArgs);
    }

    private Object valueFor(int index, Object argument) {
        return argument instanceof GpuArray<?> array && parameters[index] != GpuArray.class
                ? array.openElements()
                : argument;
    }

    private boolean accepts(int index, Object argument) {
        Object value = valueFor(index, argument);
        if (parameters[index].isInstance(value)) return true;
        if (!arePrimitive[index] || value == null) return false;
        int rank = NUMBERS.indexOf(value instanceof Character ? Short.class : value.getClass());
        return rank >= 0 && rank < NUMBERS.indexOf(parameters[index]);
    }

    private final class Call<R> implements GpuCallable<R> {
        private final Submission<R> submission;
        private final Submission<?> source; // Null if every argument is bound before it is queued.
        private final Object[] values = new Object[parameters.length];

        Call(WorkQueue queue, Submission<?> source) {
            submission = new Submission<>(queue, this);
            this.source = source;
        }

        Submission<R> bindFrom(int first, Object[] args) {
            if (first + args.length != values.length) {
                throw new IllegalArgumentException(
                        title + " takes " + values.length + " arguments, not " + (first + args.length));
            }
            for (int i = 0; i < args.length; i++) {
                if (args[i] == null) throw new NullPointerException(placeOf(first + i) + " is null");
                bind(first + i, args[i]);
            }
            return submission;
        }

        void bind(int index, Object argument) {
            if (!accepts(index, argument)) {
                Object found = argument == null || argument instanceof GpuArray
                        ? argument
                        : argument.getClass().getTypeName();
                throw new IllegalArgumentException(placeOf(index) + " cannot be " + found);
            }
            values[index] = valueFor(index, argument);
            if (argument instanceof GpuArray<?> array) submission.use(array);
            if (index == outputIndex) submission.setOutput(argument);
        }

        private String placeOf(int index) {
            return "argument " + (index + 1) + " of " + title;
        }

        @Override
        @SuppressWarnings("unchecked")
        public R call() throws Exception {
            if (source != null) bind(0, source.output());
            try {
                return (R) method.invoke(null, values);
            } catch (InvocationTargetException wrapper) {
                if (wrapper.getCause() instanceof Error error) throw error;
                throw wrapper.getCause() instanceof Exception exception ? exception : wrapper;
            }
        }
    }
}
