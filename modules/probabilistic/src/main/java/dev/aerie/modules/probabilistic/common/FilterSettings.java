package dev.aerie.modules.probabilistic.common;

import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.bytes.BytesBuilder;
import dev.aerie.redis.api.bytes.Doubles;
import dev.aerie.redis.api.bytes.Longs;
import dev.aerie.redis.api.setting.Setting;
import dev.aerie.redis.api.setting.SettingException;
import dev.aerie.redis.api.setting.Settings;
import dev.aerie.redis.api.setting.Syntax;
import java.util.List;
import java.util.Locale;

/** The parameters of filters that a command creates without naming them. */
public final class FilterSettings {
    /** A higher error rate is lowered to this. */
    public static final double MAX_ERROR_RATE = 0.25;

    public static final int MAX_CAPACITY = 1 << 30;
    public static final int MAX_EXPANSION = 32_768;
    public static final int MAX_BUCKET_SIZE = 255;
    public static final int MAX_ITERATIONS = 65_535;

    public final Setting<Double> bloomErrorRate;
    public final Setting<Integer> bloomCapacity;
    public final Setting<Integer> bloomExpansion;
    public final Setting<Integer> cuckooBucketSize;
    public final Setting<Integer> cuckooCapacity;
    public final Setting<Integer> cuckooMaxIterations;
    public final Setting<Integer> cuckooExpansion;
    public final Setting<Integer> cuckooMaxFilterCount;

    /** Declares the settings. {@code moduleArguments} are those of the {@code loadmodule} line. */
    public FilterSettings(Settings settings, List<String> moduleArguments) {
        bloomErrorRate =
                Setting.of("bf-error-rate", 0.01, new ErrorRateSyntax())
                        .summary(
                                "The false positive rate of a Bloom filter that is created implicitly, at most 0.25.")
                        .declareIn(settings);
        bloomCapacity =
                createInteger("bf-initial-size", 100, 1, MAX_CAPACITY)
                        .summary("The capacity of a Bloom filter that is created implicitly.")
                        .declareIn(settings);
        bloomExpansion =
                createInteger("bf-expansion-factor", 2, 0, MAX_EXPANSION)
                        .summary(
                                "The default growth factor of a Bloom filter. With 0 it does not scale.")
                        .declareIn(settings);
        cuckooBucketSize =
                createInteger("cf-bucket-size", 2, 1, MAX_BUCKET_SIZE)
                        .summary("The default number of items in a cuckoo filter's bucket.")
                        .declareIn(settings);
        cuckooCapacity =
                createInteger("cf-initial-size", 1024, 2, MAX_CAPACITY)
                        .summary(
                                "The capacity of a cuckoo filter that is created implicitly, at least two buckets.")
                        .declareIn(settings);
        cuckooMaxIterations =
                createInteger("cf-max-iterations", 20, 1, MAX_ITERATIONS)
                        .summary(
                                "The default number of items that an insertion into a cuckoo filter may displace.")
                        .declareIn(settings);
        cuckooExpansion =
                createInteger("cf-expansion-factor", 1, 0, MAX_EXPANSION)
                        .summary(
                                "The default growth factor of a cuckoo filter. With 0 it does not scale.")
                        .declareIn(settings);
        cuckooMaxFilterCount =
                createInteger("cf-max-expansions", 32, 1, 65_536)
                        .summary(
                                "The number of sub-filters at which a cuckoo filter rejects insertions.")
                        .declareIn(settings);
        cuckooBucketSize.follow(_ -> checkCuckooCapacity());
        cuckooCapacity.onChange(_ -> checkCuckooCapacity());
        applyArguments(moduleArguments);
        checkCuckooCapacity();
    }

    private void checkCuckooCapacity() {
        if (cuckooCapacity.get() < 2 * cuckooBucketSize.get()) {
            throw createRangeError(cuckooCapacity.name(), 2 * cuckooBucketSize.get(), MAX_CAPACITY);
        }
    }

    private void applyArguments(List<String> arguments) {
        if (arguments.size() % 2 != 0) {
            throw new IllegalArgumentException(
                    "The arguments must be pairs of a name and a value: " + arguments);
        }
        for (int i = 0; i < arguments.size(); i += 2) {
            Setting<?> setting =
                    switch (arguments.get(i).toLowerCase(Locale.ROOT)) {
                        case "error_rate", "bf-error-rate" -> bloomErrorRate;
                        case "initial_size", "bf-initial-size" -> bloomCapacity;
                        case "cf_max_expansions", "cf-max-expansions" -> cuckooMaxFilterCount;
                        default ->
                                throw new IllegalArgumentException(
                                        "Unrecognized option '" + arguments.get(i) + "'");
                    };
            assignUnlessExplicit(setting, arguments.get(i + 1));
        }
    }

    private static <T> void assignUnlessExplicit(Setting<T> setting, String text) {
        T value = setting.syntax().parse(text, setting.get());
        if (!setting.isExplicit()) {
            setting.assign(value, false);
        }
    }

    private static Setting<Integer> createInteger(String name, int defaultValue, int min, int max) {
        return Setting.of(
                name,
                defaultValue,
                (text, _) -> {
                    long value = Longs.parse(Bytes.of(text));
                    if (value == Longs.INVALID) {
                        throw new SettingException("Invalid value for `" + name + "`");
                    }
                    if (value < min || value > max) {
                        throw createRangeError(name, min, max);
                    }
                    return (int) value;
                });
    }

    private static SettingException createRangeError(String name, int min, int max) {
        return new SettingException(
                "Value for `%s` must be in the range [%d, %d]".formatted(name, min, max));
    }

    private static final class ErrorRateSyntax implements Syntax<Double> {
        @Override
        public Double parse(String text, Double current) {
            double rate = Doubles.parse(Bytes.of(text));
            if (Double.isNaN(rate)) {
                throw new SettingException("Invalid value for `bf-error-rate`");
            }
            if (rate <= 0 || rate >= 1) {
                throw new SettingException(
                        "Value for `bf-error-rate` must be in the range (0.000000, 1.000000)");
            }
            return Math.min(rate, MAX_ERROR_RATE);
        }

        @Override
        public String format(Double rate) {
            return new BytesBuilder().appendDouble(rate).toString();
        }
    }
}
