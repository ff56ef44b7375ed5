// Whatever initialises a class in Java does so in the same iteration of an offloaded loop, and nothing else does.
// Making a lambda initialises each of its interfaces that has a default method.
// needs: auto
// offloads: LambdaInitialisesInterface.ownInterface LambdaInitialisesInterface.inherited
// offloads: LambdaInitialisesInterface.withoutDefault LambdaInitialisesInterface.instantiates
// offloads: LambdaInitialisesInterface.references LambdaInitialisesInterface.marked
import java.util.Arrays;
import java.util.function.Consumer;
import java.util.function.IntUnaryOperator;

public class LambdaInitialisesInterface {
    static int scale = 1;

    static int setUp(String name) {
        System.out.println(name + " is initialised");
        return ++scale;
    }

    interface Step {
        int READY = setUp("Step");

        int apply(int x);

        default int twice(int x) {
            return apply(apply(x));
        }
    }

    interface Base {
        int READY = setUp("Base");

        default void unused() {}
    }

    interface Middle extends Base {
        int READY = setUp("Middle");
    }

    interface Derived extends Middle {
        int apply(int x);
    }

    interface Plain {
        int READY = setUp("Plain");

        int apply(int x);
    }

    interface Marker {
        int READY = setUp("Marker");

        default void unused() {}
    }

    interface Trait {
        int READY = setUp("Trait");

        default void unused() {}
    }

    static final class Holder implements Trait {
        final int value;

        Holder(int value) {
            this.value = value;
        }
    }

    static class Parent {
        static final int READY = setUp("Parent");
    }

    static final class Child extends Parent {
        static int next(int x) {
            return x + 1;
        }
    }

    static void ownInterface(int[] a) {
        for (int i = 0; i < a.length; i++) {
            if (i >= 100) {
                Step step = x -> x + 1;
                a[i] = step.twice(a[i]);
            }
            a[i] *= scale;
        }
    }

    static void inherited(int[] a) {
        for (int i = 0; i < a.length; i++) {
            if (i >= 200) {
                Derived derived = x -> x + 1;
                a[i] = derived.apply(a[i]);
            }
            a[i] *= scale;
        }
    }

    static void withoutDefault(int[] a) {
        for (int i = 0; i < a.length; i++) {
            Plain plain = x -> x + 1;
            a[i] = plain.apply(a[i]) * scale;
        }
    }

    static void marked(int[] a) {
        for (int i = 0; i < a.length; i++) {
            if (i == 300) a[i] = ((Plain & Marker) x -> x + 1).apply(a[i]);
            a[i] *= scale;
        }
    }

    static void instantiates(int[] a) {
        for (int i = 0; i < a.length; i++) {
            if (i >= 400) a[i] = new Holder(i).value;
            a[i] *= scale;
        }
    }

    static void references(int[] a) {
        for (int i = 0; i < a.length; i++) {
            IntUnaryOperator next = Child::next;
            if (i >= 500) a[i] = next.applyAsInt(a[i]);
            a[i] *= scale;
        }
    }

    static void show(Consumer<int[]> loop) {
        int[] a = new int[1000];
        Arrays.fill(a, 1);
        loop.accept(a);
        System.out.println(Arrays.hashCode(a));
    }

    public static void main(String[] args) {
        show(LambdaInitialisesInterface::ownInterface);
        show(LambdaInitialisesInterface::inherited);
        show(LambdaInitialisesInterface::withoutDefault);
        show(LambdaInitialisesInterface::marked);
        show(LambdaInitialisesInterface::instantiates);
        show(LambdaInitialisesInterface::references);
    }
}
