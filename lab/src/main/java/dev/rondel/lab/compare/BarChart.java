package dev.rondel.lab.compare;

import java.util.Locale;
import java.util.Map;

/** An SVG chart with a group of bars for each workload. Each group has its own linear scale, from zero. */
final class BarChart {
    private static final int WIDTH = 760;
    private static final int BARS_FROM = 190;
    private static final int LONGEST_BAR = 430;
    private static final int BAR_PITCH = 14;
    private static final int GAP = 10;

    private final StringBuilder shapes = new StringBuilder();
    private int height = 36;

    BarChart(String title) {
        draw("<text x='10' y='22' font-size='14' font-weight='bold'>%s</text>", title);
    }

    void group(String label, Map<Store, Double> values) {
        double most = values.values().stream().filter(Double::isFinite).reduce(Double.MIN_VALUE, Math::max);
        draw("<text x='10' y='%d'>%s</text>", height + 10, label);
        values.forEach((store, value) -> {
            long length = Double.isFinite(value) ? Math.max(1, Math.round(value / most * LONGEST_BAR)) : 0;
            draw("<rect x='%d' y='%d' width='%d' height='12' fill='%s'/>", BARS_FROM, height, length, colour(store));
            draw(
                    "<text x='%d' y='%d'>%s %s</text>",
                    BARS_FROM + length + 5, height + 10, PageText.number(value), store.title);
            height += BAR_PITCH;
        });
        height += GAP;
    }

    String svg() {
        return """
                <svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d' font-family='sans-serif' font-size='11'>
                <rect width='100%%' height='100%%' fill='white'/>
                %s</svg>
                """.formatted(WIDTH, height, shapes);
    }

    private static String colour(Store store) {
        return switch (store) {
            case RONDEL -> "#0072b2";
            case CASSANDRA -> "#e69f00";
            case ETCD -> "#999999";
        };
    }

    @SuppressWarnings("AnnotateFormatMethod") // Not worth a dependency.
    private void draw(String shape, Object... arguments) {
        shapes.append(String.format(Locale.ROOT, shape, arguments)).append('\n');
    }
}
