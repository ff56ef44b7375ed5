class EmptyLoops {
    static void goesUp(int[] out, int n) {
        for (int i = 0; i < out.length; i++) {
            int x = i;
            for (int k = 0; k < n; k++) x++;
            out[i] = i + 1;
        }
    }

    static void goesDown(int[] out, int n) {
        for (int i = 0; i < out.length; i++) {
            int x = i;
            for (int k = n; k > i; k--) x += k;
            out[i] = i + 1;
        }
    }

    static void goesWithBranch(int[] out, int n) {
        for (int i = 0; i < out.length; i++) {
            int x = i;
            for (int k = 0; k < n; k++) x = k % 3 == 0 ? x + 1 : x * 5;
            out[i] = i + 1;
        }
    }

    static void staysForItsValue(int[] out, int n) {
        for (int i = 0; i < out.length; i++) {
            int x = i;
            for (int k = 0; k < n; k++) x = x * 31 + k;
            out[i] = x + 1;
        }
    }

    static void staysForItsStore(int[] out, int n) {
        for (int i = 0; i < out.length; i++) {
            int x = i;
            for (int k = 0; k < n; k++) out[i] = k;
            out[i] = out[i] + 1;
        }
    }

    static void staysForItsBoundsCheck(int[] out, int n) {
        for (int i = 0; i < out.length; i++) {
            int x = i;
            for (int k = 0; k < n; k++) x += out[k];
            out[i] = i + 1;
        }
    }

    static void staysForItsDivision(int[] out, int n) {
        for (int i = 0; i < out.length; i++) {
            int x = i;
            for (int k = i; k < n; k++) x += n / k;
            out[i] = i + 1;
        }
    }

    static void staysAsItMayNotEnd(int[] out, int n) {
        for (int i = 0; i < out.length; i++) {
            int x = i;
            for (int k = 0; k <= n; k++) x++;
            out[i] = i + 1;
        }
    }

    static void staysAsItMayStepOver(int[] out, int n) {
        for (int i = 0; i < out.length; i++) {
            int x = i;
            for (int k = 0; k < n; k += 2) x++;
            out[i] = i + 1;
        }
    }

    static void staysAsItCountsAway(int[] out, int n) {
        for (int i = 0; i < out.length; i++) {
            int x = i;
            for (int k = 0; k < n; k--) x++;
            out[i] = i + 1;
        }
    }

    static void staysAsItsBoundMoves(int[] out, int n) {
        for (int i = 0; i < out.length; i++) {
            int x = i;
            for (int k = 0; k < x; k++) x += 2;
            out[i] = i + 1;
        }
    }

    static void staysForItsSecondExit(int[] out, int n) {
        for (int i = 0; i < out.length; i++) {
            int x = i;
            for (int k = 0; k < n; k++) if (k * k == i) return;
            out[i] = i + 1;
        }
    }

    static void staysForItsCall(int[] out, int n) {
        for (int i = 0; i < out.length; i++) {
            int x = i;
            for (int k = 0; k < n; k++) Thread.yield();
            out[i] = i + 1;
        }
    }
}
