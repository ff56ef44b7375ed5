// Bindings nest, end with their scope however it ends, belong to one thread, and outlast collections and compilation.
import java.util.*;

public class ScopedValues {
    static final ScopedValue<String> USER = ScopedValue.newInstance();
    static final ScopedValue<Integer> DEPTH = ScopedValue.newInstance();

    static void show(String label) { System.out.println(label + ": " + USER.orElse("nobody") + " " + DEPTH.isBound()); }

    static long descend(int depth) {
        return depth == 0 ? 0 : ScopedValue.where(DEPTH, depth).call(() -> descend(depth - 1) * 3 + DEPTH.get());
    }

    static void overflow() { ScopedValue.where(USER, "deep").run(ScopedValues::overflow); }

    public static void main(String[] args) throws Exception {
        show("outside");
        ScopedValue.where(USER, new String("ada")).call(() -> {
            show("bound");
            ScopedValue.where(USER, "bob").where(DEPTH, 1).run(() -> show("nested"));
            System.gc();
            show("restored");
            for (Thread.Builder builder : List.of(Thread.ofPlatform(), Thread.ofVirtual())) {
                builder.start(() -> {
                    show("another thread");
                    ScopedValue.where(USER, "cy").run(() -> show("its own"));
                }).join();
            }
            try {
                ScopedValue.where(USER, "eve").run(() -> { throw new IllegalStateException(); });
            } catch (IllegalStateException e) {
                show("after a throw");
            }
            try {
                overflow();
            } catch (StackOverflowError e) {
                show("after an overflow");
            }
            return null;
        });
        long total = 0;
        for (int round = 0; round < 2000; round++) total += descend(20);
        System.out.println(total);
        try {
            USER.get();
        } catch (NoSuchElementException e) {
            show("unbound again");
        }
    }
}
