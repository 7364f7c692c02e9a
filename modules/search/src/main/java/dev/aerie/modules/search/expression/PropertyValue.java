package dev.aerie.modules.search.expression;

import dev.aerie.redis.api.Reply;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.bytes.Doubles;
import java.util.List;

/** An immutable value of a result's property, or of an expression. */
public sealed interface PropertyValue {
    /** The explicit null, as opposed to a property that is missing. */
    enum Null implements PropertyValue {
        INSTANCE
    }

    /** A number. Negative zero is stored as zero, so that both are in one group. */
    record Numeric(double number) implements PropertyValue {
        public Numeric {
            number += 0.0;
        }
    }

    /** A byte string, which must not be a view. */
    record Text(Bytes bytes) implements PropertyValue {}

    /** An array. */
    record Sequence(List<PropertyValue> elements) implements PropertyValue {}

    /** A map, as alternating keys and values. */
    record Mapping(List<PropertyValue> keysAndValues) implements PropertyValue {}

    /** The matches of a JSON path: operations use {@code first}, and replies show {@code all}. */
    record MultiValue(PropertyValue first, PropertyValue all) implements PropertyValue {}

    static PropertyValue of(double number) {
        return new Numeric(number);
    }

    static PropertyValue of(boolean condition) {
        return new Numeric(condition ? 1 : 0);
    }

    static PropertyValue of(Bytes bytes) {
        return new Text(bytes);
    }

    /** Returns the value that operations use: the first of a {@link MultiValue}, or else this. */
    default PropertyValue unwrap() {
        return this instanceof MultiValue multiValue ? multiValue.first() : this;
    }

    /** Returns the elements of an array, or else this value alone. */
    default List<PropertyValue> flatten() {
        return this instanceof Sequence sequence ? sequence.elements() : List.of(this);
    }

    /** Converts to a number, or returns NaN if that is impossible. */
    default double toNumber() {
        return switch (unwrap()) {
            case Numeric(double number) -> number;
            case Text(Bytes bytes) -> Doubles.parse(bytes);
            default -> Double.NaN;
        };
    }

    /** Converts a string or a number to a string. Other values give the empty string. */
    default Bytes toText() {
        return switch (unwrap()) {
            case Numeric(double number) -> Numbers.format(number);
            case Text(Bytes bytes) -> bytes;
            default -> Bytes.EMPTY;
        };
    }

    default boolean isTrue() {
        return switch (unwrap()) {
            case Numeric(double number) -> number != 0;
            case Text(Bytes bytes) -> !bytes.isEmpty();
            case Sequence(List<PropertyValue> elements) -> !elements.isEmpty();
            default -> false;
        };
    }

    default boolean isNull() {
        return unwrap() instanceof Null;
    }

    /** Estimates the heap bytes that this value retains. */
    default long estimateBytes() {
        return switch (this) {
            case Null _ -> 0;
            case Numeric _ -> 16;
            case Text(Bytes bytes) -> 56L + bytes.length();
            case Sequence(List<PropertyValue> elements) -> estimateBytes(elements);
            case Mapping(List<PropertyValue> keysAndValues) -> estimateBytes(keysAndValues);
            case MultiValue(PropertyValue first, PropertyValue all) ->
                    16 + first.estimateBytes() + all.estimateBytes();
        };
    }

    /** Estimates the heap bytes that {@code values} retains. */
    static long estimateBytes(List<PropertyValue> values) {
        long bytes = 56;
        for (PropertyValue value : values) {
            bytes += 8 + value.estimateBytes();
        }
        return bytes;
    }

    /** Writes this value. A number is sent as a string, unless {@code isTyped}. */
    default void writeTo(Reply reply, boolean isTyped) {
        switch (this) {
            case Null _ -> reply.nullValue();
            case Numeric(double number) when isTyped && number == (long) number ->
                    reply.integer((long) number);
            case Numeric(double number) when isTyped -> reply.number(number);
            case Numeric _, Text _ -> reply.bulk(toText());
            case Sequence(List<PropertyValue> elements) -> {
                reply.array(elements.size());
                elements.forEach(element -> element.writeTo(reply, isTyped));
            }
            case Mapping(List<PropertyValue> keysAndValues) -> {
                reply.map(keysAndValues.size() / 2);
                keysAndValues.forEach(element -> element.writeTo(reply, isTyped));
            }
            case MultiValue multiValue -> multiValue.all().writeTo(reply, isTyped);
        }
    }

    /**
     * Orders two values. Null is the least, a string is converted for comparison with a number if
     * it can be, arrays compare by their first elements, and NaN is above all other numbers.
     */
    static int compare(PropertyValue first, PropertyValue second) {
        PropertyValue left = first.unwrap();
        PropertyValue right = second.unwrap();
        if (left instanceof Null || right instanceof Null) {
            return Boolean.compare(right instanceof Null, left instanceof Null);
        }
        if (left instanceof Sequence(List<PropertyValue> a)
                && right instanceof Sequence(List<PropertyValue> b)) {
            return a.isEmpty() || b.isEmpty()
                    ? Integer.compare(a.size(), b.size())
                    : compare(a.getFirst(), b.getFirst());
        }
        if ((left instanceof Numeric || right instanceof Numeric)
                && left.isNumeric()
                && right.isNumeric()) {
            return Double.compare(left.toNumber() + 0.0, right.toNumber() + 0.0);
        }
        return left.toText().compareTo(right.toText());
    }

    /** Returns whether this is a number, or a string that holds one. */
    default boolean isNumeric() {
        return unwrap() instanceof Numeric || !Double.isNaN(toNumber());
    }
}
