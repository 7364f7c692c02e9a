package dev.aerie.redis.log;

import dev.aerie.redis.api.setting.Setting;
import dev.aerie.redis.api.setting.Settings;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.Locale;
import java.util.TimeZone;

/**
 * Formats log lines, by {@code log-format} and {@code log-timestamp-format}. It avoids
 * DateTimeFormatter, which would load some hundred classes at start-up.
 */
final class LogFormatter {
    private static final String MONTHS = "JanFebMarAprMayJunJulAugSepOctNovDec";

    private enum LineFormat {
        LEGACY,
        LOGFMT,
        JSON
    }

    private enum TimestampFormat {
        LEGACY,
        ISO8601,
        MILLISECONDS
    }

    private final long pid;
    private volatile LineFormat lineFormat = LineFormat.LEGACY;
    private volatile TimestampFormat timestampFormat = TimestampFormat.LEGACY;

    LogFormatter(Settings settings, long pid) {
        this.pid = pid;
        Setting.ofChoice("log-format", LineFormat.LEGACY)
                .summary("The format of log lines: legacy, logfmt or json.")
                .declareIn(settings)
                .follow(format -> lineFormat = format);
        Setting.ofChoice("log-timestamp-format", TimestampFormat.LEGACY)
                .summary("The format of timestamps in the log: legacy, iso8601 or milliseconds.")
                .declareIn(settings)
                .follow(format -> timestampFormat = format);
    }

    /** {@code role} is M or S, and {@code message} must have no control characters. */
    String formatLine(long unixMillis, char role, LogLevel level, String message) {
        String timestamp = formatTimestamp(unixMillis);
        LineFormat format = lineFormat;
        if (format == LineFormat.LEGACY) {
            return pid + ":" + role + " " + timestamp + " " + level.mark + " " + message + "\n";
        }
        String pattern =
                format == LineFormat.JSON
                        ? "{\"pid\":%s,\"role\":\"%s\",\"timestamp\":\"%s\",\"level\":\"%s\",\"message\":\"%s\"}\n"
                        : "pid=%s role=%s timestamp=\"%s\" level=%s message=\"%s\"\n";
        return pattern.formatted(
                pid,
                role == 'S' ? "replica" : "primary",
                timestamp,
                level == LogLevel.VERBOSE ? "info" : level.name().toLowerCase(Locale.ROOT),
                message.replace("\\", "\\\\").replace("\"", "\\\""));
    }

    private String formatTimestamp(long unixMillis) {
        var zone = ZoneOffset.ofTotalSeconds(TimeZone.getDefault().getOffset(unixMillis) / 1_000);
        var time = LocalDateTime.ofEpochSecond(Math.floorDiv(unixMillis, 1_000), 0, zone);
        String timeOfDay =
                padNumber(time.getHour(), 2)
                        + ":"
                        + padNumber(time.getMinute(), 2)
                        + ":"
                        + padNumber(time.getSecond(), 2)
                        + "."
                        + padNumber(Math.floorMod(unixMillis, 1_000), 3);
        int monthOffset = 3 * (time.getMonthValue() - 1);
        return switch (timestampFormat) {
            case LEGACY ->
                    padNumber(time.getDayOfMonth(), 2)
                            + " "
                            + MONTHS.substring(monthOffset, monthOffset + 3)
                            + " "
                            + time.getYear()
                            + " "
                            + timeOfDay;
            case ISO8601 ->
                    time.toLocalDate() + "T" + timeOfDay + zone.getId().replace("Z", "+00:00");
            case MILLISECONDS -> Long.toString(unixMillis);
        };
    }

    private static String padNumber(int number, int digits) {
        return Integer.toString(1_000 + number).substring(4 - digits);
    }
}
