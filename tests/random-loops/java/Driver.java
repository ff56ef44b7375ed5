import java.util.Random;

/** Calls each generated kernel on good inputs and on bad ones, and prints all that a program could observe. */
abstract class Driver {
    private static final int CALLS = 7;

    abstract long call(int kernel, Inputs in);

    final void run(long seed, int kernels) {
        Random random = new Random(seed);
        Inputs pattern = new Inputs(random);
        StringBuilder out = new StringBuilder();
        for (int kernel = 0; kernel < kernels; kernel++) {
            for (int call = 0; call < CALLS; call++) {
                Inputs in = new Inputs(pattern, random);
                if (call >= 2) in.spoil(random);
                if (call >= 4 && in.size > 1 && in.m > 0) in.spoil(random);
                if (call == CALLS - 1 && random.nextBoolean()) in.forgetAnArray(random);
                out.append("kernel").append(kernel).append(" call ").append(call).append(": ");
                out.append(outcome(kernel, in)).append(' ').append(in.digest()).append('\n');
            }
        }
        System.out.print(out);
    }

    private String outcome(int kernel, Inputs in) {
        try {
            return Long.toString(call(kernel, in));
        } catch (RuntimeException e) {
            return e.toString().concat(" at ").concat(e.getStackTrace()[0].toString());
        }
    }
}
