package dev.aerie.modules.timeseries.aggregation;

import dev.aerie.redis.api.bytes.Bytes;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** The aggregators of queries and compaction rules. The ordinal plus one is the code in RDB. */
public enum Aggregation {
    MIN("dd"),
    MAX("dd"),
    SUM("d"),
    AVG("ddu"),
    COUNT("d"),
    FIRST("du"),
    LAST("d"),
    RANGE("dd"),
    STD_P("ddu"),
    STD_S("ddu"),
    VAR_P("ddu"),
    VAR_S("ddu"),
    TWA("duduuuuuuu"),
    COUNTNAN("d"),
    COUNTALL("d");

    public static final int MAX_FIELD_COUNT = 10;

    private static final List<Aggregation> AGGREGATIONS = List.of(values());

    /** The RDB fields of an accumulator's state: {@code d} is a double, {@code u} an integer. */
    private final String fieldTypes;

    private final String upperCaseName = name().replace('_', '.');

    Aggregation(String fieldTypes) {
        this.fieldTypes = fieldTypes;
    }

    /** Returns the aggregation of that {@code name} in any letter case, or null. */
    public static @Nullable Aggregation findByName(Bytes name) {
        for (int i = 0; i < AGGREGATIONS.size(); i++) {
            if (name.is(AGGREGATIONS.get(i).upperCaseName)) {
                return AGGREGATIONS.get(i);
            }
        }
        return null;
    }

    public static Aggregation fromCode(int code) {
        return AGGREGATIONS.get(code - 1);
    }

    @SuppressWarnings("EnumOrdinal") // the constants are in the order of Redis's codes
    public int getCode() {
        return ordinal() + 1;
    }

    public String getUpperCaseName() {
        return upperCaseName;
    }

    public String getLowerCaseName() {
        return upperCaseName.toLowerCase(Locale.ROOT);
    }

    public int getFieldCount() {
        return fieldTypes.length();
    }

    public boolean isDoubleField(int index) {
        return fieldTypes.charAt(index) == 'd';
    }

    public boolean isCount() {
        return this == COUNT || this == COUNTNAN || this == COUNTALL;
    }

    /** Returns an empty accumulator for samples in ascending order. */
    public Accumulator createAccumulator() {
        Accumulator accumulator =
                switch (this) {
                    case MIN, MAX, RANGE -> new ExtremaAccumulator(this);
                    case SUM -> new SumAccumulator();
                    case AVG -> new MeanAccumulator();
                    case COUNT, COUNTNAN, COUNTALL -> new CountAccumulator(this);
                    case FIRST, LAST -> new EndpointAccumulator(this);
                    case STD_P, STD_S, VAR_P, VAR_S -> new VarianceAccumulator(this);
                    case TWA -> new TimeWeightedAccumulator();
                };
        accumulator.reset(false);
        return accumulator;
    }
}
