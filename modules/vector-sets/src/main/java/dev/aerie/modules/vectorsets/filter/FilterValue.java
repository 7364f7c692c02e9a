package dev.aerie.modules.vectorsets.filter;

import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.bytes.Doubles;
import java.util.List;

/** A literal, a field of an element's attributes, or the result of an operator. */
sealed interface FilterValue {
    record Numeric(double number) implements FilterValue {
        private static final Numeric TRUE = new Numeric(1);
        private static final Numeric FALSE = new Numeric(0);
    }

    record Text(Bytes bytes) implements FilterValue {}

    record Tuple(List<FilterValue> items) implements FilterValue {}

    record Null() implements FilterValue {}

    static FilterValue of(boolean condition) {
        return condition ? Numeric.TRUE : Numeric.FALSE;
    }

    /** Whatever is neither a number nor the text of one counts as 0. */
    default double toNumber() {
        return switch (this) {
            case Numeric(double number) -> number;
            case Text(Bytes bytes) -> {
                double number = Doubles.parseLeniently(bytes);
                yield Double.isNaN(number) ? 0 : number;
            }
            case Tuple _, Null _ -> 0;
        };
    }

    default boolean isTrue() {
        return switch (this) {
            case Numeric(double number) -> number != 0;
            case Text(Bytes bytes) -> !bytes.isEmpty();
            case Tuple _ -> true;
            case Null _ -> false;
        };
    }

    /**
     * Two strings are compared as bytes, null equals only null, and all else is compared as
     * numbers.
     */
    default boolean isEqualTo(FilterValue other) {
        boolean isExact =
                (this instanceof Text && other instanceof Text)
                        || this instanceof Null
                        || other instanceof Null;
        return isExact ? equals(other) : toNumber() == other.toNumber();
    }

    /** Returns whether this is an item of the tuple, or a part of the string, {@code container}. */
    default boolean isIn(FilterValue container) {
        if (container instanceof Tuple(List<FilterValue> items)) {
            for (FilterValue item : items) {
                if (isEqualTo(item)) {
                    return true;
                }
            }
            return false;
        }
        return this instanceof Text(Bytes part)
                && container instanceof Text(Bytes whole)
                && isSubstring(part, whole);
    }

    /** Knuth, Morris and Pratt's search, which takes linear time on any input. */
    private static boolean isSubstring(Bytes part, Bytes whole) {
        if (part.length() > whole.length()) {
            return false;
        }
        var borders = new int[part.length()];
        for (int i = 1; i < borders.length; i++) {
            borders[i] = extendMatch(part, borders, borders[i - 1], part.byteAt(i));
        }
        int matchLength = 0;
        for (int i = 0; i < whole.length() && matchLength < borders.length; i++) {
            matchLength = extendMatch(part, borders, matchLength, whole.byteAt(i));
        }
        return matchLength == borders.length;
    }

    private static int extendMatch(Bytes part, int[] borders, int matchLength, byte next) {
        int length = matchLength;
        while (length > 0 && part.byteAt(length) != next) {
            length = borders[length - 1];
        }
        return part.byteAt(length) == next ? length + 1 : 0;
    }
}
