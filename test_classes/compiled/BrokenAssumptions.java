// compiles: BrokenAssumptions.total BrokenAssumptions.lateClass BrokenAssumptions.moved BrokenAssumptions.readSetting
// What compiled code took for granted stops being true: classes, branches, constants, objects that stayed put.
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MutableCallSite;
import java.lang.reflect.Field;

public class BrokenAssumptions {
    static final int CALLS = 20_000;

    static class Base {
        int value() {
            return 1;
        }
    }

    static class Late {
        static int start = announce();

        static int announce() {
            System.out.println("Late is initialised");
            return 40;
        }
    }

    static class Broken {
        static int value = Integer.parseInt("broken");
    }

    static final class Pair {
        long first;
        float second;
        Pair other;
    }

    static final class Settings {
        final int level;

        Settings(int level) {
            this.level = level;
        }
    }

    static final Settings SETTINGS = new Settings(3);
    static final MutableCallSite SITE = new MutableCallSite(MethodHandles.constant(int.class, 1));
    static final MethodHandle CURRENT = SITE.dynamicInvoker();
    static Pair escaped;

    static int total(Base base) {
        return base.value() + base.value();
    }

    static int lateClass(int i) {
        return i < CALLS ? i : i == CALLS ? Late.start++ : Broken.value;
    }

    static long moved(int i) {
        Pair pair = new Pair();
        Pair same = pair;
        pair.first = i * 3L;
        pair.second = i / 2f;
        if (i == CALLS) {
            pair.other = same;
            escaped = pair;
        }
        same.first++;
        return pair.first;
    }

    static int readSetting() throws Throwable {
        return SETTINGS.level * 100 + (int) CURRENT.invokeExact();
    }

    public static void main(String[] args) throws Throwable {
        long sum = 0;
        Base plain = new Base();
        for (int i = 0; i < CALLS; i++) sum += total(plain) + lateClass(i) + moved(i) + readSetting();
        System.out.println(sum);

        System.out.println(total(new Base() {
            int calls;

            @Override
            int value() {
                return ++calls * 10;
            }
        }));
        System.out.println(lateClass(CALLS) + " " + Late.start);
        for (int attempt = 0; attempt < 2; attempt++) {
            try {
                lateClass(CALLS + 1);
            } catch (LinkageError e) {
                System.out.println(e.getClass().getName());
            }
        }
        System.out.println(moved(CALLS) + " " + escaped.first + " " + escaped.second + " " + (escaped.other == escaped));

        Field level = Settings.class.getDeclaredField("level");
        level.setAccessible(true);
        level.setInt(SETTINGS, 4);
        SITE.setTarget(MethodHandles.constant(int.class, 2));
        System.out.println(readSetting());
    }
}
