// A variable keeps its object alive while it is in scope, and no longer, even if no later variable takes its slot.
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;

public class OutOfScopeLocal {
    static final List<WeakReference<Object>> WATCHED = new ArrayList<>();

    static Object watched() {
        Object object = new byte[100];
        WATCHED.add(new WeakReference<>(object));
        return object;
    }

    static void report(String label) {
        for (int round = 0; round < 3; round++) System.gc();
        int alive = 0;
        for (WeakReference<Object> reference : WATCHED) alive += reference.refersTo(null) ? 0 : 1;
        WATCHED.clear();
        System.out.println(label + ": " + alive + " alive");
    }

    static void afterLoop() {
        for (int i = 0; i < 3; i++) {
            Object page = watched();
            page.hashCode();
        }
        report("after a loop");
    }

    static void afterBranch(boolean taken) {
        if (taken) {
            Object page = watched();
            page.hashCode();
        }
        report("after a branch");
    }

    static void inHandler() {
        try {
            Object first = null;
            Object page = watched();
            page.equals(first.toString());
        } catch (NullPointerException e) {
            report("in a handler");
        }
    }

    static void underLong(long value) {
        {
            int first = 1;
            Object page = watched();
            page.equals(first);
        }
        long wide = value + 1;
        report("under the second half of " + wide);
    }

    static void inScope(int choice) {
        Object page;
        switch (choice) {
            case 0 -> page = watched();
            case 1 -> page = List.of(watched());
            default -> page = null;
        }
        try {
            report("in scope");
        } finally {
            System.out.println(page != null);
        }
    }

    public static void main(String[] args) {
        afterLoop();
        afterBranch(true);
        inHandler();
        underLong(1);
        inScope(1);
    }
}
