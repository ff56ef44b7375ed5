// Bins that many iterations share must get every share, and an array that is read in any other way is no histogram.
// needs: strict
// offloads: Histograms.count Histograms.weigh Histograms.extremes Histograms.bits Histograms.classify
// offloads: Histograms.image Histograms.total Histograms.twice Histograms.records
// stays: Histograms.rank Histograms.mixed Histograms.interleaved Histograms.ofItself Histograms.floats
// stays: Histograms.countsRecords
// logs: 1-D grid, reads [parameter 1], writes [parameter 2], bins [parameter 3]
import craton.gpu.AdmissionHint;
import craton.gpu.GpuKernel;
import java.util.Arrays;
import java.util.Random;

public class Histograms {
    static void count(int[] keys, int[] bins) {
        for (int key : keys) bins[key]++;
    }

    static void weigh(int[] keys, int[] weights, long[] bins) {
        for (int i = 0; i < keys.length; i++) {
            if (weights[i] > 0) bins[keys[i]] += weights[i];
            else bins[keys[i] >> 1] -= 3L * weights[i];
        }
    }

    @GpuKernel(admit = AdmissionHint.ALLOW_INTRINSIC_CALLS)
    static void extremes(int[] keys, int[] values, int[] least, long[] most) {
        for (int i = 0; i < keys.length; i++) {
            least[keys[i]] = Math.min(least[keys[i]], -values[i]);
            most[keys[i]] = Math.max(values[i] * 5L, most[keys[i]]);
        }
    }

    static void records(int[] keys, int[] values, int[] least, long[] most) {
        for (int i = 0; i < keys.length; i++) {
            int key = keys[i];
            int value = values[i] ^ 0x55555555;
            if (least[key] >= value) least[key] = value;
            if (7L * value > most[key]) most[key] = 7L * value;
        }
    }

    static int countsRecords(int[] keys, int[] values, int[] most) {
        int records = 0;
        for (int i = 0; i < keys.length; i++) {
            int key = keys[i];
            int value = values[i];
            if (value > most[key]) {
                most[key] = value;
                records++;
            }
        }
        return records;
    }

    static void bits(int[] keys, int[] values, int[] all, int[] odd, long[] seen) {
        for (int i = 0; i < keys.length; i++) {
            all[keys[i]] &= values[i] | 0x7ffffff0;
            odd[keys[i]] ^= values[i];
            seen[values[i] >>> 24] |= 1L << values[i];
        }
    }

    static void classify(int[] values, int[] labels, int[] counts) {
        for (int i = 0; i < values.length; i++) {
            int label = 0;
            for (int round = 0; round < 5; round++) label = label * 31 + (values[i] >> round) & 15;
            labels[i] = label;
            counts[label]++;
        }
    }

    static void image(int[] pixels, int width, int height, int[] bins) {
        for (int y = 0; y < height; y++) {
            for (int x = 0; x < width; x++) bins[pixels[y * width + x] & 255]++;
        }
    }

    static void total(int[] values, long[] cell) {
        for (int value : values) cell[0] += value;
    }

    static void twice(int[] keys, int[] bins) {
        for (int i = 1; i < keys.length; i++) {
            bins[keys[i]]++;
            bins[keys[i - 1]] += 2;
        }
    }

    static void rank(int[] values, int[] bins, int[] out) {
        for (int i = 0; i < values.length; i++) out[i] = bins[values[i] & 63]++;
    }

    static void mixed(int[] values, int[] bins) {
        for (int value : values) {
            bins[value & 63]++;
            bins[value >> 8 & 63] ^= 5;
        }
    }

    static void interleaved(int[] values, int[] bins) {
        for (int value : values) {
            int old = bins[value & 7];
            bins[value >> 8 & 7]++;
            bins[value & 7] = old + 1;
        }
    }

    static void ofItself(int[] values, int[] bins) {
        for (int i = 0; i < values.length; i++) bins[values[i] & 63]++;
    }

    static void floats(int[] values, float[] bins) {
        for (int value : values) bins[value & 63] += value;
    }

    public static void main(String[] args) {
        Random random = new Random(1);
        int n = 6007;
        int[] values = new int[n];
        int[] keys = new int[n];
        for (int i = 0; i < n; i++) {
            values[i] = random.nextInt();
            keys[i] = i % 5 == 0 ? 7 : random.nextInt(290);
        }
        int[] bins = Arrays.copyOf(values, 300);
        int[] more = Arrays.copyOfRange(values, 300, 600);
        long[] wide = new long[300];
        int[] out = new int[n];
        count(keys, bins);
        weigh(keys, values, wide);
        show("sums", bins, more, wide);
        extremes(keys, values, bins, wide);
        show("extremes", bins, more, wide);
        records(keys, values, bins, wide);
        show("records " + countsRecords(keys, values, more), bins, more, wide);
        bits(keys, values, bins, more, wide);
        show("bits", bins, more, wide);
        classify(values, out, bins);
        image(values, 77, 78, more);
        total(values, wide);
        show("beside stores", bins, more, wide);
        twice(keys, bins);
        rank(values, more, out);
        show("twice and rank", bins, out, wide);
        mixed(values, bins);
        interleaved(values, more);
        ofItself(out, out);
        show("no histograms", bins, more, wide);
        bits(keys, values, out, out, wide);
        show("one array twice", out, more, wide);
        float[] sums = new float[64];
        floats(values, sums);
        System.out.println("floats " + Arrays.hashCode(sums));
        keys[4000] = 300;
        try {
            count(keys, bins);
        } catch (ArrayIndexOutOfBoundsException e) {
            show(e.getMessage(), bins, more, wide);
        }
    }

    static void show(String label, int[] a, int[] b, long[] c) {
        System.out.println(label + " " + Arrays.hashCode(a) + " " + Arrays.hashCode(b) + " " + Arrays.hashCode(c));
    }
}
