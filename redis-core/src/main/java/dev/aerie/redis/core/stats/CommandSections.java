package dev.aerie.redis.core.stats;

import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.bytes.BytesBuilder;
import dev.aerie.redis.api.bytes.Doubles;
import dev.aerie.redis.api.setting.Setting;
import dev.aerie.redis.api.setting.SettingException;
import dev.aerie.redis.api.setting.Syntax;
import dev.aerie.redis.config.SettingRegistry;
import dev.aerie.redis.core.command.CommandEntry;
import dev.aerie.redis.core.command.CommandStats;
import dev.aerie.redis.core.command.CommandTable;
import dev.aerie.redis.core.info.InfoFields;
import dev.aerie.redis.core.info.InfoRegistry;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import org.HdrHistogram.Histogram;

/** INFO's sections commandstats and latencystats. */
final class CommandSections {
    /** Bounds the cost of INFO, which computes each percentile for each command. */
    private static final int MAX_PERCENTILES = 100;

    private static final Syntax<List<Double>> PERCENTILES =
            new Syntax<>() {
                @Override
                public List<Double> parse(String text, List<Double> current) {
                    String[] words = text.strip().split(" +", MAX_PERCENTILES + 1);
                    if (words.length > MAX_PERCENTILES) {
                        throw new SettingException(
                                "there may be at most " + MAX_PERCENTILES + " percentiles");
                    }
                    return text.isBlank()
                            ? List.of()
                            : Arrays.stream(words).map(CommandSections::parsePercentile).toList();
                }

                @Override
                public String format(List<Double> value) {
                    return value.stream()
                            .map(CommandSections::formatPercentile)
                            .collect(Collectors.joining(" "));
                }

                @Override
                public boolean takesSeveralWords() {
                    return true;
                }
            };

    private final CommandTable commands;
    private final Setting<Boolean> tracksLatency;
    private final Setting<List<Double>> percentiles;

    CommandSections(
            CommandTable commands, Setting<Boolean> tracksLatency, SettingRegistry settings) {
        this.commands = commands;
        this.tracksLatency = tracksLatency;
        percentiles =
                Setting.of(
                                "latency-tracking-info-percentiles",
                                List.of(50.0, 99.0, 99.9),
                                PERCENTILES)
                        .summary("The percentiles that INFO latencystats shows.")
                        .declareIn(settings);
    }

    void register(InfoRegistry info) {
        info.section("commandstats", this::addCommandFields);
        info.section("latencystats", this::addLatencyFields);
        info.onReset(() -> commands.declared().forEach(entry -> entry.getStats().reset()));
    }

    private void addCommandFields(InfoFields fields) {
        for (CommandEntry entry : commands.declared()) {
            CommandStats stats = entry.getStats();
            if (stats.getCalls() + stats.getRejectedCalls() + stats.getFailedCalls() > 0) {
                fields.add(
                        "cmdstat_" + entry.name(),
                        String.format(
                                Locale.ROOT,
                                "calls=%d,usec=%d,usec_per_call=%.2f,rejected_calls=%d,failed_calls=%d%s",
                                stats.getCalls(),
                                stats.getNanos() / 1_000,
                                stats.getCalls() == 0
                                        ? 0
                                        : stats.getNanos() / 1e3 / stats.getCalls(),
                                stats.getRejectedCalls(),
                                stats.getFailedCalls(),
                                stats.getSlowCalls().formatCommandStats()));
            }
        }
    }

    private void addLatencyFields(InfoFields fields) {
        for (CommandEntry entry : commands.declared()) {
            Histogram latencies = entry.getStats().getLatencies();
            if (latencies != null && tracksLatency.get()) {
                fields.add(
                        "latency_percentiles_usec_" + entry.name(),
                        percentiles.get().stream()
                                .map(percentile ->
                                        String.format(
                                                Locale.ROOT,
                                                "p%s=%.3f",
                                                formatPercentile(percentile),
                                                latencies.getValueAtPercentile(percentile) / 1e3))
                                .collect(Collectors.joining(",")));
            }
        }
    }

    private static double parsePercentile(String text) {
        double percentile = Doubles.parse(Bytes.of(text));
        if (Double.isNaN(percentile)) {
            throw new SettingException("Invalid latency-tracking-info-percentiles parameters");
        }
        if (percentile < 0 || percentile > 100) {
            throw new SettingException(
                    "latency-tracking-info-percentiles parameters should sit between [0.0,100.0]");
        }
        return percentile;
    }

    private static String formatPercentile(double percentile) {
        return new BytesBuilder().appendDouble(percentile).toString();
    }
}
