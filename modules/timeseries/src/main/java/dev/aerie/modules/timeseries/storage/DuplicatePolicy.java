package dev.aerie.modules.timeseries.storage;

import dev.aerie.redis.api.bytes.Bytes;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** What a sample does to an existing one with its timestamp. The ordinal is the code in RDB. */
public enum DuplicatePolicy {
    /** Follows the server's setting. Only a series that Redis has created can have it. */
    NONE,
    BLOCK,
    LAST,
    FIRST,
    MIN,
    MAX,
    SUM;

    private static final List<DuplicatePolicy> POLICIES = List.of(values());

    /** Returns the policy of that {@code name} in any letter case, or null. */
    public static @Nullable DuplicatePolicy findByName(Bytes name) {
        for (int code = BLOCK.getCode(); code < POLICIES.size(); code++) {
            if (name.is(fromCode(code).name())) {
                return fromCode(code);
            }
        }
        return null;
    }

    public static DuplicatePolicy fromCode(int code) {
        return POLICIES.get(code);
    }

    @SuppressWarnings("EnumOrdinal") // the constants are in the order of Redis's codes
    public int getCode() {
        return ordinal();
    }

    public String getLowerCaseName() {
        return name().toLowerCase(Locale.ROOT);
    }

    boolean accepts(double oldValue, double newValue) {
        return switch (this) {
            case NONE, BLOCK -> false;
            case LAST, FIRST -> true;
            case MIN, MAX, SUM -> Double.isNaN(oldValue) == Double.isNaN(newValue);
        };
    }

    /** Returns the value to store. A number prevails over NaN. */
    double merge(double oldValue, double newValue) {
        if (Double.isNaN(oldValue) || Double.isNaN(newValue)) {
            return Double.isNaN(newValue) ? oldValue : newValue;
        }
        return switch (this) {
            case NONE, BLOCK, FIRST -> oldValue;
            case LAST -> newValue;
            case MIN -> oldValue < newValue ? oldValue : newValue;
            case MAX -> oldValue > newValue ? oldValue : newValue;
            case SUM -> oldValue + newValue;
        };
    }
}
