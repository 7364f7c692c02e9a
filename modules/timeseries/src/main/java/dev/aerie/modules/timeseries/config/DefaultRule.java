package dev.aerie.modules.timeseries.config;

import dev.aerie.modules.timeseries.aggregation.Aggregation;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.bytes.BytesBuilder;
import dev.aerie.redis.api.setting.SettingException;
import dev.aerie.redis.api.setting.Syntax;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** One rule of {@code ts-compaction-policy}. All durations are in milliseconds. */
public record DefaultRule(Aggregation aggregation, long duration, long retention, long alignment) {
    /** The letter of each unit, from the largest. */
    private static final String UNITS = "dhMsm";

    private static final long[] UNIT_MILLIS = {86_400_000, 3_600_000, 60_000, 1_000, 1};

    /** Reads and writes {@code aggregator:duration:retention[:alignment]}, joined by {@code ;}. */
    static final class ListSyntax implements Syntax<List<DefaultRule>> {
        @Override
        public List<DefaultRule> parse(String text, List<DefaultRule> current) {
            try {
                return split(text, ";").stream().map(DefaultRule::parse).toList();
            } catch (IllegalArgumentException | ArithmeticException _) {
                throw new SettingException("Invalid compaction policy: " + text);
            }
        }

        @Override
        public String format(List<DefaultRule> rules) {
            return rules.stream().map(DefaultRule::format).collect(Collectors.joining(";"));
        }
    }

    private static List<String> split(String text, String separator) {
        return Stream.of(text.split(separator, -1))
                .map(String::strip)
                .filter(part -> !part.isEmpty())
                .toList();
    }

    private static DefaultRule parse(String text) {
        List<String> parts = split(text, ":");
        Aggregation aggregation =
                parts.size() == 3 || parts.size() == 4
                        ? Aggregation.findByName(Bytes.of(parts.getFirst()))
                        : null;
        if (aggregation == null || parseMillis(parts.get(1)) == 0) {
            throw new IllegalArgumentException(text);
        }
        return new DefaultRule(
                aggregation,
                parseMillis(parts.get(1)),
                parseMillis(parts.get(2)),
                parts.size() == 4 ? parseMillis(parts.get(3)) : 0);
    }

    private static long parseMillis(String text) {
        if (text.matches("0+")) {
            return 0;
        }
        if (!text.matches("[0-9]+[" + UNITS + "]")) {
            throw new IllegalArgumentException(text);
        }
        int unitIndex = text.length() - 1;
        return Math.multiplyExact(
                Long.parseLong(text, 0, unitIndex, 10),
                UNIT_MILLIS[UNITS.indexOf(text.charAt(unitIndex))]);
    }

    private String format() {
        return aggregation.getLowerCaseName()
                + ":"
                + formatMillis(duration)
                + ":"
                + formatMillis(retention)
                + (alignment == 0 ? "" : ":" + formatMillis(alignment));
    }

    private static String formatMillis(long millis) {
        int unit = 0;
        while (millis % UNIT_MILLIS[unit] != 0) {
            unit++;
        }
        return Long.toString(millis / UNIT_MILLIS[unit]) + UNITS.charAt(unit);
    }

    /** Returns the key of the destination that this rule creates for {@code sourceKey}. */
    public Bytes getDestinationKey(Bytes sourceKey) {
        return new BytesBuilder()
                .append(sourceKey)
                .append(
                        "_"
                                + aggregation.getUpperCaseName()
                                + "_"
                                + duration
                                + (alignment == 0 ? "" : "_" + alignment));
    }
}
