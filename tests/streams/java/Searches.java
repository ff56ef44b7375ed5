import java.util.stream.IntStream;

/** Asks the same long stream 500 times. One kind of question is answered by its first elements, and one by its last. */
public final class Searches {
    private Searches() {}

    static boolean early(int[] values, int wanted) {
        return IntStream.range(0, values.length).parallel().anyMatch(i -> values[i] == wanted);
    }

    static boolean late(int[] values, int wanted) {
        return IntStream.range(0, values.length).parallel().anyMatch(i -> values[i] == wanted);
    }

    public static void main(String[] args) {
        int[] values = new int[1 << 20];
        for (int i = 0; i < values.length; i++) values[i] = i;
        int found = 0;
        for (int question = 0; question < 500; question++) {
            if (early(values, question % 50) && late(values, values.length - 1 - question)) found++;
        }
        System.out.println(found);
    }
}
