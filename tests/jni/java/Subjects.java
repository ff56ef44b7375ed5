// What the native library calls, reads and writes. Members are named by their type's letter in a descriptor.
class Base implements Greeter {
    boolean Z; byte B; char C; short S; int I; long J; float F; double D; volatile Object L;
    static boolean sZ; static byte sB; static char sC; static short sS; static int sI; static long sJ;
    static float sF; static double sD; static Object sL;
    String made = "by a constructor";

    Base() {}
    Base(int i, double d, float f) { made = i + " " + d + " " + f; }
    Base(boolean failing) { throw new IllegalStateException("in a constructor"); }

    boolean Z(boolean v) { return v; }
    byte B(byte v) { return v; }
    char C(char v) { return v; }
    short S(short v) { return v; }
    int I(int v) { return v; }
    long J(long v) { return v; }
    float F(float v) { return v; }
    double D(double v) { return v; }
    Object L(Object v) { return v; }
    void V(int v) { System.out.println("Base.V " + v); }

    static boolean sZ(boolean v) { return !v; }
    static byte sB(byte v) { return (byte) ~v; }
    static char sC(char v) { return (char) ~v; }
    static short sS(short v) { return (short) ~v; }
    static int sI(int v) { return ~v; }
    static long sJ(long v) { return ~v; }
    static float sF(float v) { return v / 2; }
    static double sD(double v) { return v / 2; }
    static Object sL(Object v) { return "static " + v; }
    static void sV(int v) { System.out.println("Base.sV " + v); }

    static String mixed(boolean z, byte b, char c, short s, int i, long j, float f, double d, Object l) {
        return z + " " + b + " " + (int) c + " " + s + " " + i + " " + j + " " + f + " " + d + " " + l;
    }

    private String secret() { return "Base's secret"; }

    @Override public String toString() {
        return made + ": " + mixed(Z, B, C, S, I, J, F, D, L) + "; " + mixed(sZ, sB, sC, sS, sI, sJ, sF, sD, sL);
    }
}

class Derived extends Base {
    @Override boolean Z(boolean v) { return !v; }
    @Override byte B(byte v) { return (byte) (v + 1); }
    @Override char C(char v) { return (char) (v + 1); }
    @Override short S(short v) { return (short) (v + 1); }
    @Override int I(int v) { return v + 1; }
    @Override long J(long v) { return v + 1; }
    @Override float F(float v) { return v + 1; }
    @Override double D(double v) { return v + 1; }
    @Override Object L(Object v) { return "derived " + v; }
    @Override void V(int v) { System.out.println("Derived.V " + v); }
    String secret() { return "Derived's secret"; }
}

interface Greeter {
    default String greet() { return "a default method"; }
}

class Announced {
    static { System.out.println("Announced is initialised"); }
}

class Broken {
    static final int VALUE = Integer.parseInt("none");
}

class Defined {}
