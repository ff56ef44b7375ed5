// The helpful message of a NullPointerException, for every instruction that can meet a null and every source of one.
import java.lang.invoke.*;
import java.util.*;
import java.util.function.*;

public class NullPointerMessages {
    interface Action { void run() throws Throwable; }

    static class Node {
        Node next;
        Node[] children;
        int[] keys = {0, 1};
        int index;
        long wide;

        Node find(String name, Object[] path, StringBuilder log, Integer boxed, long[][] grid, List<String> list) {
            return null;
        }

        int viaThis() { return next.index; }
        int viaParameter(long skipped, double too, Node node) { return node.index; }
        private int secret() { return 1; }
    }

    static class Failure extends NullPointerException {
        private static final long serialVersionUID = 1;
    }

    static Node root;
    static Node[][][][][][][] deep = new Node[1][1][1][1][1][1][1];
    static boolean yes = true;

    static <T> T nothing() { return null; }
    static int zero() { return 0; }

    static void show(Action action) {
        try {
            action.run();
            System.out.println("no exception");
        } catch (Throwable e) {
            System.out.println(e);
        }
    }

    static int untouched(Node node) { return node.index; }

    static int reassigned(Node node) {
        node = node.next;
        return node.index;
    }

    static int reassignedOnOnePath(Node node, boolean flag) {
        if (flag) node = new Node();
        return node.index;
    }

    static int reassignedLater(Node node) {
        int sum = 0;
        while (yes) {
            sum += node.index;
            node = node.next;
        }
        return sum;
    }

    static int inHandler(Node node) {
        node = node.next;
        try {
            throw new IllegalStateException();
        } catch (IllegalStateException e) {
            return node.index;
        }
    }

    static int afterSwitch(Node node, int key) {
        return switch (key) {
            case 1 -> 10;
            case 1000 -> node.keys[0];
            default -> node.index;
        };
    }

    static void instructions() {
        show(() -> System.out.println(NullPointerMessages.<int[]>nothing()[0]));
        show(() -> { long[] a = null; a[0]++; });
        show(() -> { float[] a = null; a[0]++; });
        show(() -> { double[] a = null; a[0]++; });
        show(() -> { byte[] a = null; a[0]++; });
        show(() -> { char[] a = null; a[0]++; });
        show(() -> { short[] a = null; a[0]++; });
        show(() -> { Object[] a = null; a[0].hashCode(); });
        show(() -> { int[] a = null; a[0] = 1; });
        show(() -> { long[] a = null; a[0] = 1; });
        show(() -> { float[] a = null; a[0] = 1; });
        show(() -> { double[] a = null; a[0] = 1; });
        show(() -> { boolean[] a = null; a[0] = true; });
        show(() -> { char[] a = null; a[0] = 1; });
        show(() -> { short[] a = null; a[0] = 1; });
        show(() -> { String[] a = null; a[0] = ""; });
        show(() -> { int[] a = null; System.out.println(a.length); });
        show(() -> { int[] a = null; a.clone(); });
        show(() -> { throw null; });
        show(() -> { synchronized (root) { zero(); } });
        show(() -> root.wide = 1);
        show(() -> root.wide += 1);
        show(() -> root.secret());
        show(() -> root.find("", null, null, 1, null, null));
        show(() -> { List<String> list = null; list.add(0, ""); });
        show(() -> { Integer boxed = null; System.out.println(boxed + 1); });
        show(() -> { String text = null; text.equals(text); });
        show(() -> { StringBuilder text = null; text.append(""); });
        show(() -> { MethodHandle handle = null; handle.invokeExact(1, "two"); });
    }

    static void sources() {
        Node node = new Node();
        node.children = new Node[400];
        show(() -> node.viaThis());
        show(() -> node.viaParameter(1, 2, null));
        show(() -> untouched(null));
        show(() -> reassigned(node));
        show(() -> reassignedOnOnePath(null, false));
        show(() -> reassignedLater(node));
        show(() -> inHandler(node));
        show(() -> afterSwitch(null, 1000));
        show(() -> afterSwitch(null, 2));
        // The class library may have been compiled with the names of its variables.
        show(() -> new String((char[]) null));
        show(() -> node.children[5].index++);
        show(() -> node.children[100].index++);
        show(() -> node.children[300].index++);
        show(() -> node.children[node.index].index++);
        show(() -> node.children[node.index + 1].index++);
        show(() -> node.children[zero()].index++);
        show(() -> node.children[node.keys[node.keys[1]]].index++);
        show(() -> node.find("", null, null, 1, null, null).index++);
        show(() -> new Node().next.index++);
        show(() -> (new Node[1])[0].index++);
        show(() -> deep[0][0][0][0][0][0][0].index++);
        show(() -> (yes ? root : node).index++);
        show(() -> (yes ? node : root).next.index++);
        show(() -> ((Node) (Object) root).index++);
        show(() -> (node.next = root).index++);
        show(() -> (node.children[1] = root).index++);
        show(() -> {
            Node chain = null;
            for (int i = 0; i < 7; i++) {
                Node link = new Node();
                link.next = chain;
                chain = link;
            }
            chain.next.next.next.next.next.next.next.index++;
        });
    }

    static void withoutMessage() {
        show(() -> { throw new NullPointerException(); });
        show(() -> { throw new NullPointerException("explicit"); });
        show(() -> { throw new Failure(); });
        show(() -> { throw NullPointerException.class.getConstructor().newInstance(); });
        show(() -> Objects.requireNonNull(null));
        show(() -> System.arraycopy(null, 0, null, 0, 0));
        show(() -> { Function<String, Integer> length = String::length; length.apply(null); });
    }

    public static void main(String[] args) {
        instructions();
        sources();
        withoutMessage();
        try {
            root.index++;
        } catch (NullPointerException e) {
            System.out.println(e.fillInStackTrace().getMessage());
        }
    }
}
