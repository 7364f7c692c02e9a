package dev.aerie.bench.report;

import java.util.List;
import java.util.Locale;

/**
 * An SVG bar chart of ratios, on a base-2 logarithmic axis with the bars' origin at 1x. The
 * background is transparent, and the colors are legible in light and dark themes.
 */
public final class RatioChart {
    /** The ratios of one workload, in series order. NaN has no bar. */
    public record Row(String label, List<Double> ratios) {}

    private static final String FOREGROUND_COLOR = "#737b85";
    private static final List<String> SERIES_COLORS =
            List.of("#2f81f7", "#c9740a", "#2a9d6f", "#a371f7");
    private static final int WIDTH = 820;
    private static final int LABELS_END = 240;
    private static final int PLOT_START = LABELS_END + 16;
    private static final int PLOT_END = WIDTH - 56;
    private static final int PLOT_TOP = 68;
    private static final int BAR_PITCH = 13;
    private static final int ROW_GAP = 4;

    private final StringBuilder svg = new StringBuilder();
    private final int lowestPower;
    private final int highestPower;

    private RatioChart(List<Row> rows) {
        var powers =
                rows.stream()
                        .flatMap(row -> row.ratios().stream())
                        .filter(Double::isFinite)
                        .mapToDouble(RatioChart::log2)
                        .summaryStatistics();
        lowestPower = (int) Math.min(0, Math.floor(powers.getMin()));
        highestPower = (int) Math.max(1, Math.ceil(powers.getMax()));
    }

    public static String renderSvg(List<String> series, List<Row> rows) {
        return new RatioChart(rows).render(series, rows);
    }

    private String render(List<String> series, List<Row> rows) {
        int rowPitch = series.size() * BAR_PITCH + ROW_GAP;
        int bottom = PLOT_TOP + rows.size() * rowPitch;
        String title = "Throughput relative to the faster peer";
        appendLine(
                "<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d' viewBox='0 0 %1$d %2$d' font-family='sans-serif' font-size='12' fill='%s'>",
                WIDTH, bottom + 24, FOREGROUND_COLOR);
        appendLine("<title>%s</title>", title);
        appendLine(
                "<text x='%d' y='18' font-size='15' font-weight='bold'>%s</text>",
                PLOT_START, title);
        for (int i = 0; i < series.size(); i++) {
            int left = PLOT_START + 125 * i;
            appendBar(left, left + 10, 29, i);
            appendText(left + 15, 38, "start", series.get(i));
        }
        for (int power = lowestPower; power <= highestPower; power++) {
            appendGridLine(power, bottom);
        }
        for (int i = 0; i < rows.size(); i++) {
            appendRow(rows.get(i), PLOT_TOP + i * rowPitch);
        }
        appendLine("</svg>");
        return svg.toString();
    }

    private void appendGridLine(int power, int bottom) {
        appendLine(
                "<path d='M%d %dV%d' stroke='%s' stroke-opacity='%s'/>",
                toXCoordinate(power),
                PLOT_TOP - 4,
                bottom,
                FOREGROUND_COLOR,
                power == 0 ? "1" : "0.3");
        String label = (power < 0 ? "1/" : "") + (1L << Math.abs(power)) + "x";
        appendText(toXCoordinate(power), PLOT_TOP - 9, "middle", label);
        appendText(toXCoordinate(power), bottom + 15, "middle", label);
    }

    private void appendRow(Row row, int top) {
        appendText(LABELS_END, top + 3 + row.ratios().size() * BAR_PITCH / 2, "end", row.label());
        for (int i = 0; i < row.ratios().size(); i++) {
            double ratio = row.ratios().get(i);
            if (Double.isNaN(ratio)) {
                continue;
            }
            int right = Math.max(toXCoordinate(0), toXCoordinate(log2(ratio)));
            appendBar(
                    Math.min(toXCoordinate(0), toXCoordinate(log2(ratio))),
                    right,
                    top + i * BAR_PITCH,
                    i);
            appendText(
                    right + 5, top + i * BAR_PITCH + 10, "start", MarkdownTable.formatRatio(ratio));
        }
    }

    private void appendBar(int left, int right, int top, int series) {
        appendLine(
                "<rect x='%d' y='%d' width='%d' height='%d' fill='%s'/>",
                left,
                top,
                right - left,
                BAR_PITCH - 2,
                SERIES_COLORS.get(series % SERIES_COLORS.size()));
    }

    private void appendText(int x, int y, String anchor, String text) {
        appendLine(
                "<text x='%d' y='%d' text-anchor='%s'>%s</text>",
                x, y, anchor, text.replace("&", "&amp;").replace("<", "&lt;"));
    }

    private int toXCoordinate(double power) {
        double fraction = (power - lowestPower) / (highestPower - lowestPower);
        return PLOT_START + (int) Math.round(fraction * (PLOT_END - PLOT_START));
    }

    @SuppressWarnings("AnnotateFormatMethod") // error_prone_annotations is not a dependency.
    private void appendLine(String format, Object... arguments) {
        svg.append(String.format(Locale.ROOT, format, arguments)).append('\n');
    }

    private static double log2(double ratio) {
        return Math.log(ratio) / Math.log(2);
    }
}
