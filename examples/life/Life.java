// needs: strict
// offloads: Life.step Life.population
// stays: Life.fingerprint
// logs: Life.fingerprint([B)I -> Rejected(Dependence)
import java.util.List;

/**
 * Conway's Game of Life, in plain Java with no annotations and no GPU API.
 *
 * <p>Under {@code cratonvm --gpu}, {@link #step} becomes a two-dimensional kernel and {@link #population} a reduction.
 * {@link #fingerprint} stays on the CPU, and {@code --print-gpu-decisions} says why.
 */
public class Life {
    static final int WIDTH = 72;
    static final int HEIGHT = 24;
    static final int GENERATIONS = 120;

    /** Gosper's glider gun. */
    static final List<String> GUN = List.of(
            "                        #           ",
            "                      # #           ",
            "            ##      ##            ##",
            "           #   #    ##            ##",
            "##        #     #   ##              ",
            "##        #   # ##    # #           ",
            "          #     #       #           ",
            "           #   #                    ",
            "            ##                      ");

    /** The cells of the border stay dead. */
    static void step(byte[] now, byte[] next, int width, int height) {
        for (int y = 1; y < height - 1; y++) {
            for (int x = 1; x < width - 1; x++) {
                int at = y * width + x;
                int neighbours = now[at - width - 1] + now[at - width] + now[at - width + 1]
                        + now[at - 1] + now[at + 1]
                        + now[at + width - 1] + now[at + width] + now[at + width + 1];
                next[at] = (byte) (neighbours == 3 || neighbours == 2 && now[at] == 1 ? 1 : 0);
            }
        }
    }

    static int population(byte[] cells) {
        int alive = 0;
        for (byte cell : cells) {
            alive += cell;
        }
        return alive;
    }

    /** Each iteration needs the one before it. */
    static int fingerprint(byte[] cells) {
        int hash = 1;
        for (byte cell : cells) {
            hash = 31 * hash + cell;
        }
        return hash;
    }

    public static void main(String[] args) {
        byte[] now = new byte[WIDTH * HEIGHT];
        byte[] next = new byte[WIDTH * HEIGHT];
        for (int y = 0; y < GUN.size(); y++) {
            for (int x = 0; x < GUN.get(y).length(); x++) {
                now[(y + 2) * WIDTH + x + 2] = (byte) (GUN.get(y).charAt(x) == '#' ? 1 : 0);
            }
        }

        for (int generation = 0; generation < GENERATIONS; generation++) {
            step(now, next, WIDTH, HEIGHT);
            byte[] previous = now;
            now = next;
            next = previous;
        }

        String summary = String.format("generation %d: %d cells alive, fingerprint %08x",
                GENERATIONS, population(now), fingerprint(now));
        for (int y = 0; y < HEIGHT; y++) {
            StringBuilder row = new StringBuilder();
            for (int x = 0; x < WIDTH; x++) {
                row.append(now[y * WIDTH + x] == 1 ? '#' : '.');
            }
            System.out.println(row);
        }
        System.out.println(summary);
    }
}
