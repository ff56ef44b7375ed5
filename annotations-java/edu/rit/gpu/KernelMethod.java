package edu.rit.gpu;

import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.StringJoiner;

/** The method of a program's interface that stands for a kernel. */
final class KernelMethod {
    /** What a parameter may be. */
    enum Type {
        BOOLEAN(boolean.class, Signature.Kind.INTEGER, 4),
        BYTE(byte.class, Signature.Kind.INTEGER, 1),
        CHAR(char.class, Signature.Kind.INTEGER, 2),
        SHORT(short.class, Signature.Kind.INTEGER, 2),
        INT(int.class, Signature.Kind.INTEGER, 4),
        LONG(long.class, Signature.Kind.INTEGER, 8),
        FLOAT(float.class, Signature.Kind.FLOATING, 4),
        DOUBLE(double.class, Signature.Kind.FLOATING, 8),
        VARIABLE(GpuVbl.class, Signature.Kind.INTEGER, 8),
        ARRAY(null, Signature.Kind.INTEGER, 8);

        private final Class<?> javaType;
        private final Signature.Kind kind;
        private final int bytes;

        Type(Class<?> javaType, Signature.Kind kind, int bytes) {
            this.javaType = javaType;
            this.kind = kind;
            this.bytes = bytes;
        }

        private static Type of(Class<?> type) {
            if (type.isArray() && type.getComponentType().isPrimitive()) return ARRAY;
            for (Type each : values()) {
                if (each.javaType != null && each.javaType.isAssignableFrom(type)) return each;
            }
            return null;
        }

        private boolean fits(Signature.Parameter parameter) {
            return (parameter.kind() == kind || parameter.kind() == Signature.Kind.UNTYPED)
                    && (parameter.bytes() == bytes || this == BOOLEAN && parameter.bytes() == 1);
        }
    }

    final Type[] types;
    private final Method method;

    KernelMethod(Class<?> intf) {
        method = onlyMethodOf(intf);
        if (method.getReturnType() != void.class || !Modifier.isAbstract(method.getModifiers())) {
            throw new IllegalArgumentException(this + " must return void, and have no body");
        }
        Class<?>[] declared = method.getParameterTypes();
        types = new Type[declared.length];
        for (int i = 0; i < types.length; i++) {
            types[i] = Type.of(declared[i]);
            if (types[i] != null) continue;
            throw new IllegalArgumentException(
                    "parameter " + (i + 1) + " of " + this + " is not a primitive, an array of them or a GpuVbl");
        }
    }

    private static Method onlyMethodOf(Class<?> intf) {
        if (!intf.isInterface() || !Kernel.class.isAssignableFrom(intf)) {
            throw new IllegalArgumentException(intf.getName() + " is not an interface that extends Kernel");
        }
        Method found = null;
        int count = 0;
        for (Method each : intf.getMethods()) {
            if (each.getDeclaringClass() == Kernel.class) continue;
            found = each;
            count++;
        }
        if (count == 1) return found;
        throw new IllegalArgumentException(intf.getName() + " must declare one method, but has " + count);
    }

    String name() {
        return method.getName();
    }

    boolean isReadOnly(int parameter) {
        return method.getParameters()[parameter].isAnnotationPresent(ReadOnly.class);
    }

    /** What the kernel's parameters are if the interface is right. */
    Signature ownSignature() {
        Signature signature = new Signature();
        for (Type type : types) signature.add(type.kind, type.bytes, type.name());
        return signature;
    }

    void requireMatch(Signature kernel, String module) {
        int count = kernel.parameters.size();
        String difference = count != types.length ? "the number of parameters differs" : null;
        for (int i = 0; difference == null && i < count; i++) {
            if (!types[i].fits(kernel.parameters.get(i))) difference = "parameter " + (i + 1) + " differs";
        }
        if (difference == null) return;
        throw new IllegalArgumentException(
                this + " does not match the kernel " + name() + kernel + " in " + module + ": " + difference);
    }

    @Override
    public String toString() {
        StringJoiner text = new StringJoiner(", ", method.getDeclaringClass().getName() + "." + name() + "(", ")");
        for (Class<?> type : method.getParameterTypes()) text.add(type.getSimpleName());
        return text.toString();
    }
}
