// A long list is compared in parts with what is known of it. One changed member, anywhere, must be noticed.
// needs: auto
// offloads: LongTables.grow
import java.util.ArrayList;
import java.util.List;

public class LongTables {
    static class Cell {
        int value;

        int step() {
            return 1;
        }
    }

    static class Leaper extends Cell {
        @Override
        int step() {
            return 1000;
        }
    }

    static void grow(List<Cell> cells) {
        for (int i = 0; i < cells.size(); i++) {
            Cell cell = cells.get(i);
            cell.value = 3 * cell.value + cell.step();
        }
    }

    static void growAndPrint(List<Cell> cells) {
        try {
            grow(cells);
        } catch (NullPointerException e) {
            System.out.println("a null");
        }
        long digest = 0;
        for (Cell cell : cells) digest = 31 * digest + (cell == null ? -1 : cell.value);
        System.out.println(digest);
    }

    public static void main(String[] args) {
        List<Cell> cells = new ArrayList<>(140_000);
        for (int i = 0; i < 139_000; i++) cells.add(new Cell());
        Cell[] changes = {new Cell(), new Leaper(), cells.get(5), null};
        int[] places = {0, 16_384, 131_071, 138_999};
        growAndPrint(cells);
        for (int i = 0; i < changes.length; i++) {
            Cell old = cells.set(places[i], changes[i]);
            growAndPrint(cells);
            cells.set(places[i], old);
            growAndPrint(cells);
        }
    }
}
