package dev.aerie.redis.core.stats;

import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Gatherers;

/** The texts of LATENCY GRAPH and LATENCY DOCTOR. */
final class LatencyReports {
    private static final int COLUMNS = 80;
    private static final int ROWS = 4;

    /** The tops of a bar, from low to high within one row. */
    private static final String BAR_TOPS = "_o#";

    private LatencyReports() {}

    /** A bar for each spike, with its age written downwards below it. */
    static String formatGraph(String event, LatencyHistory spikes, long nowSeconds) {
        LongSummaryStatistics range = spikes.computeSummary();
        var text =
                new StringBuilder(
                        String.format(
                                Locale.ROOT,
                                "%s - high %d ms, low %d ms (all time high %d ms)\n%s\n",
                                event,
                                range.getMax(),
                                range.getMin(),
                                spikes.getMaxMillis(),
                                "-".repeat(COLUMNS)));
        text.append(
                spikes.getSamples().stream()
                        .map(sample ->
                                formatBar(sample.millis(), range)
                                        + " "
                                        + formatAge(nowSeconds - sample.unixSeconds()))
                        .gather(Gatherers.windowFixed(COLUMNS))
                        .map(LatencyReports::transposeColumns)
                        .collect(Collectors.joining("\n")));
        return text.toString();
    }

    /** From the top down. */
    private static String formatBar(long millis, LongSummaryStatistics range) {
        int levels = ROWS * BAR_TOPS.length();
        long span = Math.max(1, range.getMax() - range.getMin());
        int level = Math.clamp((millis - range.getMin()) * levels / span, 0, levels - 1);
        int fullRows = level / BAR_TOPS.length();
        return " ".repeat(ROWS - 1 - fullRows)
                + BAR_TOPS.charAt(level % BAR_TOPS.length())
                + "|".repeat(fullRows);
    }

    private static String formatAge(long seconds) {
        Duration age = Duration.ofSeconds(seconds);
        if (age.toDays() > 0) {
            return age.toDays() + "d";
        }
        if (age.toHours() > 0) {
            return age.toHours() + "h";
        }
        return age.toMinutes() > 0 ? age.toMinutes() + "m" : seconds + "s";
    }

    private static String transposeColumns(List<String> columns) {
        var text = new StringBuilder();
        int height = columns.stream().mapToInt(String::length).max().orElse(0);
        for (int row = 0; row < height; row++) {
            for (String column : columns) {
                text.append(row < column.length() ? column.charAt(row) : ' ');
            }
            text.append('\n');
        }
        return text.toString();
    }

    static String formatDoctorReport(Map<String, LatencyHistory> events, boolean isEnabled) {
        if (events.isEmpty()) {
            return isEnabled
                    ? "No event has reached latency-monitor-threshold.\n"
                    : "Latency monitoring is off. CONFIG SET latency-monitor-threshold <milliseconds> turns it on.\n";
        }
        var text = new StringBuilder("These events have reached latency-monitor-threshold.\n\n");
        events.forEach((event, spikes) -> {
            LongSummaryStatistics summary = spikes.computeSummary();
            text.append(
                    String.format(
                            Locale.ROOT,
                            "%s: %d latency spikes, %.0f ms on average, %d ms at worst.\n%s",
                            event,
                            summary.getCount(),
                            summary.getAverage(),
                            spikes.getMaxMillis(),
                            getAdvice(event)));
        });
        return text.toString();
    }

    private static String getAdvice(String event) {
        return switch (event) {
            case "command" ->
                    "  SLOWLOG GET names the commands, if slowlog-log-slower-than is low enough.\n";
            case "fast-command" ->
                    "  These commands are O(1) or O(log N), so the process was stalled: check for CPU contention, swapping, or garbage collections in INFO jvm.\n";
            case "expire-cycle" -> "  Many keys expired together. Spread their TTLs.\n";
            case "eviction-cycle" ->
                    "  Many keys were evicted at once. Lower maxmemory in steps, and avoid huge writes.\n";
            default ->
                    event.startsWith("aof-")
                            ? "  The disk is slow. Put the AOF on a separate disk, or relax appendfsync.\n"
                            : "";
        };
    }
}
