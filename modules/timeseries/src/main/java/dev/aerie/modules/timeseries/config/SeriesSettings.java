package dev.aerie.modules.timeseries.config;

import dev.aerie.modules.timeseries.storage.DuplicatePolicy;
import dev.aerie.modules.timeseries.storage.SeriesOptions;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.bytes.Doubles;
import dev.aerie.redis.api.setting.Setting;
import dev.aerie.redis.api.setting.SettingException;
import dev.aerie.redis.api.setting.Settings;
import dev.aerie.redis.api.setting.Syntax;
import dev.aerie.redis.api.setting.Syntaxes;
import java.math.BigDecimal;
import java.util.List;
import java.util.function.Function;

/** The {@code ts-} settings, and the module arguments that they have replaced. */
public final class SeriesSettings {
    private enum Encoding {
        COMPRESSED,
        UNCOMPRESSED
    }

    private record TextSyntax<T>(Function<String, T> parser, Function<T, String> formatter)
            implements Syntax<T> {
        @Override
        public T parse(String text, T current) {
            return parser.apply(text);
        }

        @Override
        public String format(T value) {
            return formatter.apply(value);
        }
    }

    private final Settings settings;
    private final List<String> arguments;
    private final Setting<Long> retention;
    private final Setting<Integer> chunkSize;
    private final Setting<DuplicatePolicy> duplicatePolicy;
    private final Setting<Long> ignoreMaxTimeDiff;
    private final Setting<Double> ignoreMaxValueDiff;
    private final Setting<List<DefaultRule>> compactionPolicy;
    private final Setting<Encoding> encoding;

    /** Declares the settings. {@code arguments} are those of {@code loadmodule}. */
    public SeriesSettings(Settings settings, List<String> arguments) {
        this.settings = settings;
        this.arguments = arguments;
        retention =
                declare(
                        Setting.ofLong("ts-retention-policy", 0, 0, Long.MAX_VALUE)
                                .summary(
                                        "The retention period of a new time series in milliseconds, or 0 for none."),
                        "RETENTION_POLICY");
        chunkSize =
                declare(
                        Setting.of("ts-chunk-size-bytes", 4096, (text, _) -> parseChunkSize(text))
                                .summary("The chunk size of a new time series."),
                        "CHUNK_SIZE_BYTES");
        duplicatePolicy =
                declare(
                        Setting.of(
                                        "ts-duplicate-policy",
                                        DuplicatePolicy.BLOCK,
                                        new TextSyntax<>(
                                                SeriesSettings::parseDuplicatePolicy,
                                                DuplicatePolicy::getLowerCaseName))
                                .summary("The duplicate policy of a new time series."),
                        "DUPLICATE_POLICY");
        ignoreMaxTimeDiff =
                declare(
                        Setting.ofLong("ts-ignore-max-time-diff", 0, 0, Long.MAX_VALUE)
                                .summary("The time limit of IGNORE for a new time series."),
                        "IGNORE_MAX_TIME_DIFF");
        ignoreMaxValueDiff =
                declare(
                        Setting.of(
                                        "ts-ignore-max-val-diff",
                                        0.0,
                                        new TextSyntax<>(
                                                SeriesSettings::parseValueDiff,
                                                SeriesSettings::formatValueDiff))
                                .summary("The value limit of IGNORE for a new time series."),
                        "IGNORE_MAX_VAL_DIFF");
        compactionPolicy =
                declare(
                        Setting.of("ts-compaction-policy", List.of(), new DefaultRule.ListSyntax())
                                .summary(
                                        "The compaction rules of a time series that adding a sample creates."),
                        "COMPACTION_POLICY");
        encoding =
                declare(
                        Setting.ofChoice("ts-encoding", Encoding.COMPRESSED)
                                .summary(
                                        "The encoding of the series that ts-compaction-policy creates."),
                        "CHUNK_TYPE",
                        "ENCODING");

        // These configure Redis's queries across shards, which this module rejects.
        declare(
                Setting.ofInt("ts-num-threads", 3, 1, 16).summary("Has no effect."),
                "NUM_THREADS",
                "ts-num-threads");
        declare(
                Setting.ofText("ts-libmr-protocol", "INTERNAL")
                        .with(Setting.Trait.IMMUTABLE)
                        .summary("Has no effect."),
                "LIBMR_PROTOCOL");
        declare(
                Setting.ofBoolean("ts-topology-events", true)
                        .with(Setting.Trait.IMMUTABLE)
                        .summary("Has no effect."),
                "ts-topology-events");
    }

    /** A value in the configuration prevails over one that follows any of {@code argumentNames}. */
    private <T> Setting<T> declare(Setting<T> setting, String... argumentNames) {
        setting.declareIn(settings);
        for (String name : argumentNames) {
            for (int i = 0; i < arguments.size(); i++) {
                if (arguments.get(i).equalsIgnoreCase(name)) {
                    T value = parseArgument(setting, name, i + 1);
                    if (!setting.isExplicit()) {
                        setting.assign(value, false);
                    }
                }
            }
        }
        return setting;
    }

    private <T> T parseArgument(Setting<T> setting, String name, int index) {
        if (index == arguments.size()) {
            throw new IllegalArgumentException("The argument " + name + " has no value");
        }
        try {
            return setting.syntax().parse(arguments.get(index), setting.get());
        } catch (SettingException e) {
            throw new IllegalArgumentException(
                    "The argument " + name + " is invalid: " + e.getMessage(), e);
        }
    }

    private static int parseChunkSize(String text) {
        long size =
                Syntaxes.parseInteger(
                        text, SeriesOptions.MIN_CHUNK_SIZE, SeriesOptions.MAX_CHUNK_SIZE);
        if (!SeriesOptions.isValidChunkSize(size)) {
            throw new SettingException("TSDB: " + SeriesOptions.CHUNK_SIZE_REQUIREMENT);
        }
        return (int) size;
    }

    private static DuplicatePolicy parseDuplicatePolicy(String text) {
        DuplicatePolicy policy = DuplicatePolicy.findByName(Bytes.of(text));
        if (policy == null) {
            throw new SettingException("Invalid duplicate policy: " + text);
        }
        return policy;
    }

    private static double parseValueDiff(String text) {
        double value = Doubles.parse(Bytes.of(text));
        if (!Double.isFinite(value) || value < 0) {
            throw new SettingException("Invalid value for `ts-ignore-max-val-diff`");
        }
        return value;
    }

    /** Writes six decimals as Redis does, and more if CONFIG REWRITE would otherwise lose them. */
    private static String formatValueDiff(double value) {
        var decimal = BigDecimal.valueOf(value);
        return decimal.setScale(Math.max(decimal.scale(), 6)).toPlainString();
    }

    public SeriesOptions getDefaultOptions() {
        return new SeriesOptions(
                retention.get(),
                chunkSize.get(),
                false,
                duplicatePolicy.get(),
                ignoreMaxTimeDiff.get(),
                ignoreMaxValueDiff.get());
    }

    public DuplicatePolicy getDuplicatePolicy() {
        return duplicatePolicy.get();
    }

    public List<DefaultRule> getDefaultRules() {
        return compactionPolicy.get();
    }

    /** Returns the options of the destination that {@code rule} creates. */
    public SeriesOptions getDestinationOptions(DefaultRule rule) {
        return new SeriesOptions(
                rule.retention(),
                chunkSize.get(),
                encoding.get() == Encoding.UNCOMPRESSED,
                duplicatePolicy.get(),
                0,
                0);
    }
}
