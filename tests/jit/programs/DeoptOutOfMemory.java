/** Runs out of memory in compiled code that has objects in registers, and shows which handlers ran and what is locked. */
public class DeoptOutOfMemory {
    static final class Node { Node next; long value; }
    static final class Box { final long value; Box(long value) { this.value = value; } }
    /** Of a size that nothing else has, so that no cell is free for it. */
    static final class Wide { long a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u, v, w, x, y, z; }

    static final Object LOCK = new Object();
    static Node head;
    static long handled;

    static void fill(long count) {
        synchronized (LOCK) {
            try {
                for (long i = 0; i < count; i++) {
                    Box box = new Box(i);
                    Node node = new Node(); // This fails, so the code leaves, and must then allocate the Box.
                    node.value = box.value;
                    node.next = head;
                    head = node;
                }
            } finally {
                handled++;
            }
        }
    }

    // Each frame leaves as the error passes it.
    static synchronized void descend(int depth, long count) {
        Wide wide = new Wide();
        wide.z = depth;
        try {
            if (depth == 0) fill(count);
            else descend(depth - 1, count);
        } finally {
            handled += wide.z;
        }
    }

    static void exhaust(int depth) {
        handled = 0;
        try {
            if (depth == 0) fill(Long.MAX_VALUE);
            else descend(depth, Long.MAX_VALUE);
        } catch (OutOfMemoryError e) {
            head = null;
            System.out.println(handled + " " + Thread.holdsLock(LOCK) + " " + Thread.holdsLock(DeoptOutOfMemory.class));
        }
    }

    public static void main(String[] args) {
        Thread.holdsLock(LOCK); // Links the native while there is room.
        exhaust(0);
        for (int i = 0; i < 8000; i++) descend(3, 1);
        exhaust(20);
    }
}
