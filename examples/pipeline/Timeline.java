import java.util.List;
import java.util.Locale;
import java.util.concurrent.CopyOnWriteArrayList;

/** When the CPU and the GPU worked on each batch of one run, and a picture of that. */
final class Timeline {
    static final int CPU = 0;
    static final int GPU = 1;

    private static final String[] ROW_NAMES = {"CPU", "GPU"};
    private static final int MARGIN = 50;
    private static final int PLOT_WIDTH = 700;
    private static final int ROW_HEIGHT = 26;
    private static final int RUN_HEIGHT = 90;

    private record Span(int row, int batch, double startMillis, double endMillis) {}

    private final String title;
    private final long origin = System.nanoTime();
    private final List<Span> spans = new CopyOnWriteArrayList<>();

    Timeline(String title) {
        this.title = title;
    }

    /** The span ends now. */
    void add(int row, int batch, long beganNanos) {
        spans.add(new Span(row, batch, (beganNanos - origin) / 1e6, (System.nanoTime() - origin) / 1e6));
    }

    double millis() {
        return spans.stream().mapToDouble(Span::endMillis).max().orElse(0);
    }

    /** As SVG, all to one scale. A batch has the same colour in both rows. */
    static String draw(String device, List<Timeline> runs) {
        double scale = PLOT_WIDTH / runs.stream().mapToDouble(Timeline::millis).max().orElseThrow();
        StringBuilder svg = new StringBuilder();
        line(svg, "<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d' font-family='sans-serif' font-size='13'>",
                PLOT_WIDTH + 2 * MARGIN, runs.size() * RUN_HEIGHT + 10);
        line(svg, "<rect width='100%%' height='100%%' fill='white'/>");
        int top = 30;
        for (Timeline run : runs) {
            line(svg, "<text x='%d' y='%d'>%s: %.1f ms (%s)</text>", MARGIN, top - 8, run.title, run.millis(), device);
            for (int row = CPU; row <= GPU; row++) {
                line(svg, "<text x='12' y='%d'>%s</text>", top + row * ROW_HEIGHT + 16, ROW_NAMES[row]);
            }
            for (Span span : run.spans) {
                line(svg, "<rect x='%.1f' y='%d' width='%.1f' height='%d' fill='hsl(%d,60%%,55%%)'/>",
                        MARGIN + scale * span.startMillis, top + span.row * ROW_HEIGHT,
                        Math.max(scale * (span.endMillis - span.startMillis), 1), ROW_HEIGHT - 4, span.batch * 47 % 360);
            }
            top += RUN_HEIGHT;
        }
        return svg.append("</svg>\n").toString();
    }

    private static void line(StringBuilder svg, String format, Object... values) {
        svg.append(String.format(Locale.ROOT, format, values)).append('\n');
    }
}
