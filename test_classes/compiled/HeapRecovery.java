// options: -Xmx16m
// compiles: HeapRecovery.inLocal HeapRecovery.inStatic
// What has filled the heap is free as soon as it is dropped. One stray word on a stack would keep all of a chain.
import java.util.LinkedList;
import java.util.List;

public class HeapRecovery {
    static class Link {
        Link next;
        Link(Link next) { this.next = next; }
        int weight() { return 1; }
    }

    static Link hoard;
    static int sink;

    static void inLocal() { for (Link own = null; ; ) own = new Link(own); }
    static void inStatic() { while (true) hoard = new Link(hoard); }
    static void asReceiver() { for (Link own = null; ; sink += own.weight()) own = new Link(own); }
    static void inArrays() { for (Object[] own = null; ; ) own = new Object[] {own, new long[20]}; }
    static void inList() { for (List<Object> list = new LinkedList<>(); ; ) list.add(null); }

    static void throughFinally() {
        Link own = new Link(null);
        try {
            while (true) own = new Link(own);
        } finally {
            sink += own.weight();
        }
    }

    static void recover(String label, Runnable filler) {
        try {
            filler.run();
        } catch (OutOfMemoryError e) {
            hoard = null;
            int length = new byte[8 << 20].length;
            System.out.println(label + ": room for " + length);
        }
    }

    public static void main(String[] args) {
        recover("local", HeapRecovery::inLocal);
        recover("static", HeapRecovery::inStatic);
        recover("receiver", HeapRecovery::asReceiver);
        recover("arrays", HeapRecovery::inArrays);
        recover("list", HeapRecovery::inList);
        recover("finally", HeapRecovery::throughFinally);
    }
}
