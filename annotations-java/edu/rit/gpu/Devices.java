package edu.rit.gpu;

import java.util.BitSet;
import java.util.Objects;

/** Which devices there are, and which of them may still be claimed. The first use loads the driver. */
final class Devices {
    static final int COUNT;
    private static final String WHY_NONE;

    private static final BitSet CLAIMED = new BitSet();
    private static int[] chosen; // Null until the program chooses.

    static {
        int count = 0;
        String whyNone = null;
        try {
            count = Natives.deviceCount();
        } catch (CudaException e) {
            whyNone = e.getMessage();
        } catch (UnsatisfiedLinkError e) {
            whyNone = "this VM is not cratonvm";
        }
        COUNT = count;
        WHY_NONE = whyNone;
    }

    private Devices() {}

    static synchronized void allow(int[] numbers) {
        int[] copy = numbers != null ? numbers.clone() : null;
        for (int i = 0; copy != null && i < copy.length; i++) Objects.checkIndex(copy[i], COUNT);
        chosen = copy;
    }

    private static int[] allowed() {
        if (chosen != null) return chosen;
        int first = COUNT > 0 ? Natives.firstDevice() : -1;
        if (first < 0) return new int[0];
        int[] numbers = new int[Natives.isConfined() ? 1 : COUNT];
        for (int i = 0; i < numbers.length; i++) numbers[i] = (first % COUNT + i) % COUNT;
        return numbers;
    }

    static synchronized int allowedCount() {
        BitSet distinct = new BitSet();
        for (int number : allowed()) distinct.set(number);
        return distinct.cardinality();
    }

    static synchronized int claim() {
        if (COUNT == 0) throw new GpuNotSupportedException("there is no GPU: " + WHY_NONE);
        for (int number : allowed()) {
            if (CLAIMED.get(number)) continue;
            CLAIMED.set(number);
            return number;
        }
        throw new IllegalStateException("no allowed GPU is left to claim");
    }
}
