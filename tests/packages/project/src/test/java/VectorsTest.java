import static org.junit.Assert.assertArrayEquals;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertThrows;
import static org.junit.Assert.assertTrue;

import java.util.stream.IntStream;
import org.junit.Test;

public class VectorsTest {
    private static final int LENGTH = 100_000;

    private static int[] multiplesOf(int step, int length) {
        return IntStream.range(0, length).map(i -> i * step).toArray();
    }

    @Test
    public void adds() {
        int[] sum = new int[LENGTH];
        Vectors.add(multiplesOf(1, LENGTH), multiplesOf(2, LENGTH), sum);
        assertArrayEquals(multiplesOf(3, LENGTH), sum);
    }

    @Test
    public void throwsAtTheEndOfAShortArray() {
        int[] sum = new int[LENGTH];
        assertThrows(ArrayIndexOutOfBoundsException.class,
                () -> Vectors.add(multiplesOf(1, 3), multiplesOf(2, LENGTH), sum));
        assertEquals(9, IntStream.of(sum).sum());
    }

    @Test
    public void runsInAForkedCratonvm() {
        assertTrue(System.getProperty("java.vm.name").startsWith("cratonvm"));
        assertTrue(System.getProperty("sun.java.command").contains("surefirebooter"));
    }
}
