// Serialisation of graphs, records, enums, lambdas, proxies and exceptions, and its default version numbers.
import java.io.*;
import java.lang.reflect.*;
import java.util.*;
import java.util.function.IntUnaryOperator;
import java.util.zip.CRC32;

@SuppressWarnings("serial")
public class SerialForms {
    static class Plain { int restored = 7; protected Plain() {} }
    static class Node extends Plain implements Serializable {
        static final List<String> MADE = new ArrayList<>();
        final String name;
        transient int skipped = 5;
        Node next;
        double[][] grid = {{1.5}, {}};
        Node(String name) { this.name = name; restored = 0; MADE.add(name); }
        private void writeObject(ObjectOutputStream out) throws IOException { out.defaultWriteObject(); out.writeInt(skipped * 2); }
        private void readObject(ObjectInputStream in) throws IOException, ClassNotFoundException { in.defaultReadObject(); skipped = in.readInt(); }
    }
    static class NoDefault { NoDefault(int unused) {} }
    static class Orphan extends NoDefault implements Serializable { Orphan() { super(1); } }
    public static class External implements Externalizable {
        long value;
        public External() {}
        public void writeExternal(ObjectOutput out) throws IOException { out.writeLong(value + 1); }
        public void readExternal(ObjectInput in) throws IOException { value = in.readLong(); }
    }
    record Range(int low, long high, List<String> tags) implements Serializable {}
    enum Mode { ON {}, OFF }
    interface Named { String name(); }
    record Handler(String answer) implements InvocationHandler, Serializable {
        public Object invoke(Object proxy, Method method, Object[] arguments) { return method.getName() + " " + answer; }
    }

    static void show(String label, Object... values) { System.out.println(label + ": " + Arrays.deepToString(values)); }

    static byte[] write(Object value) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (ObjectOutputStream out = new ObjectOutputStream(bytes)) { out.writeObject(value); }
        return bytes.toByteArray();
    }

    @SuppressWarnings("unchecked")
    static <T> T copy(T value) throws Exception { return (T) new ObjectInputStream(new ByteArrayInputStream(write(value))).readObject(); }

    public static void main(String[] args) throws Exception {
        Node ring = new Node("a");
        (ring.next = new Node("b")).next = ring;
        Node twin = copy(ring);
        show("graph", twin.name, twin.next.name, twin.next.next == twin, twin.skipped, twin.restored, twin.grid, Node.MADE);
        CRC32 sum = new CRC32();
        sum.update(write(ring));
        show("bytes", sum.getValue());
        for (Class<?> c : List.of(Node.class, Orphan.class, External.class, int[].class, Node[][].class, Range.class, Mode.class)) {
            show("version of " + c.getName(), ObjectStreamClass.lookup(c).getSerialVersionUID());
        }
        show("values", copy(new External()).value, copy(new Range(1, 2, List.of("x"))), copy(Mode.ON) == Mode.ON, copy(int.class),
                copy(new TreeMap<>(Map.of(1, EnumSet.of(Mode.OFF), 2, java.time.LocalDate.of(2020, 2, 29)))));
        int step = args.length + 3;
        show("lambda", copy((IntUnaryOperator & Serializable) x -> x * step).applyAsInt(5), copy(Map.Entry.<String, String>comparingByKey()) != null);
        Named proxy = (Named) Proxy.newProxyInstance(Named.class.getClassLoader(), new Class<?>[] {Named.class}, new Handler("copied"));
        show("proxy", copy(proxy).name(), copy(proxy).getClass() == proxy.getClass());
        Exception failure = copy(new IOException("outer", new Error("inner")));
        show("exception", failure, failure.getCause(), failure.getStackTrace());
        for (Object bad : List.of(new Orphan(), new Object[] {new Plain()})) {
            try {
                copy(bad);
            } catch (ObjectStreamException e) {
                show("refused", e);
            }
        }
    }
}
