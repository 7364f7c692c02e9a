package dev.aerie.modules.json.path;

import static dev.aerie.modules.json.path.Operand.Nothing.NOTHING;

import dev.aerie.modules.json.document.Buffer;
import dev.aerie.modules.json.document.HeapValue;
import dev.aerie.modules.json.document.JsonValue;
import dev.aerie.modules.json.document.Kind;
import dev.aerie.modules.json.document.Node;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.LongBinaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * The functions and arithmetic operators of paths. An unknown name or a wrong argument gives
 * nothing.
 */
final class Functions {
    private Functions() {}

    static Operand apply(String name, List<Operand> arguments, Evaluation evaluation) {
        Operand first = arguments.isEmpty() ? NOTHING : arguments.getFirst();
        Operand second = arguments.size() < 2 ? NOTHING : arguments.get(1);
        return switch (name) {
            case "match", "search" ->
                    of(evaluation.matchesPattern(first, second, name.equals("match")));
            case "concat" -> concatenate(arguments, evaluation);
            default ->
                    switch (arguments.size()) {
                        case 1 -> applyUnary(name, first, evaluation);
                        case 2 -> applyBinary(name, first, second, evaluation);
                        default -> NOTHING;
                    };
        };
    }

    private static Operand applyUnary(String name, Operand argument, Evaluation evaluation) {
        return switch (name) {
            case "length" -> {
                int length = argument.getLength(evaluation);
                yield length < 0 ? NOTHING : of(length);
            }
            case "count" -> of(listValues(argument).size());
            case "value" ->
                    switch (argument) {
                        case Operand.Single single when single.isMatch() -> single;
                        case Operand.Sequence(List<JsonValue> values) when values.size() == 1 ->
                                Operand.of(values.getFirst());
                        default -> NOTHING;
                    };
            case "keys" -> listKeys(argument, evaluation);
            case "first" -> getElement(argument, 0);
            case "last" -> getElement(argument, -1);
            case "sum", "min", "max", "avg", "stddev" ->
                    aggregate(name, argument.asArray(), evaluation);
            default -> applyToNumber(name, argument.asNumber());
        };
    }

    private static Operand applyBinary(
            String name, Operand first, Operand second, Evaluation evaluation) {
        return switch (name) {
            case "index" -> {
                JsonValue index = second.asNumber();
                yield index == null ? NOTHING : getElement(first, (long) index.getDouble());
            }
            case "append" -> append(first, second, evaluation);
            case "subsetof" -> of(Relation.SUBSET_OF.test(first, second, evaluation));
            case "anyof" -> of(Relation.ANY_OF.test(first, second, evaluation));
            case "noneof" -> of(Relation.NONE_OF.test(first, second, evaluation));
            default -> calculate(name, first.asNumber(), second.asNumber());
        };
    }

    private static Operand applyToNumber(String name, @Nullable JsonValue number) {
        if (number == null) {
            return NOTHING;
        }
        boolean isInteger = number.getKind() == Kind.INTEGER;
        boolean canNegate = isInteger && number.getLong() != Long.MIN_VALUE;
        return switch (name) {
            case "+" -> isInteger ? Operand.of(number) : of(number.getDouble());
            case "-" -> canNegate ? of(-number.getLong()) : of(-number.getDouble());
            case "abs" ->
                    canNegate
                            ? of(Math.abs(number.getLong()))
                            : isInteger ? NOTHING : of(Math.abs(number.getDouble()));
            case "ceiling", "floor" -> {
                double rounded =
                        name.equals("floor")
                                ? Math.floor(number.getDouble())
                                : Math.ceil(number.getDouble());
                yield isInteger
                        ? Operand.of(number)
                        : rounded >= -0x1p63 && rounded < 0x1p63 ? of((long) rounded) : NOTHING;
            }
            default -> NOTHING;
        };
    }

    /** Integers give an integer, except in a division and on overflow. */
    private static Operand calculate(
            String operator, @Nullable JsonValue left, @Nullable JsonValue right) {
        if (left == null || right == null) {
            return NOTHING;
        }
        double x = left.getDouble();
        double y = right.getDouble();
        if (y == 0 && (operator.equals("/") || operator.equals("%"))) {
            return NOTHING;
        }
        boolean areIntegers = left.getKind() == Kind.INTEGER && right.getKind() == Kind.INTEGER;
        return switch (operator) {
            case "+" ->
                    areIntegers ? calculateExactly(Math::addExact, left, right, x + y) : of(x + y);
            case "-" ->
                    areIntegers
                            ? calculateExactly(Math::subtractExact, left, right, x - y)
                            : of(x - y);
            case "*" ->
                    areIntegers
                            ? calculateExactly(Math::multiplyExact, left, right, x * y)
                            : of(x * y);
            case "/" -> of(x / y);
            case "%" ->
                    !areIntegers
                            ? of(x % y)
                            : left.getLong() == Long.MIN_VALUE && y == -1
                                    ? NOTHING
                                    : of(left.getLong() % right.getLong());
            default -> NOTHING;
        };
    }

    private static Operand calculateExactly(
            LongBinaryOperator operator, JsonValue left, JsonValue right, double approximation) {
        try {
            return of(operator.applyAsLong(left.getLong(), right.getLong()));
        } catch (ArithmeticException _) {
            return of(approximation);
        }
    }

    private static Operand aggregate(
            String name, @Nullable JsonValue array, Evaluation evaluation) {
        if (array == null) {
            return NOTHING;
        }
        int count = array.getSize();
        evaluation.spend(count);
        double sum = 0;
        double min = Double.POSITIVE_INFINITY;
        double max = Double.NEGATIVE_INFINITY;
        for (JsonValue.Children elements = array.iterate(0); elements.advance(); ) {
            if (!elements.getValue().getKind().isNumber()) {
                return NOTHING;
            }
            double number = elements.getValue().getDouble();
            sum += number;
            min = Math.min(min, number);
            max = Math.max(max, number);
        }
        return count == 0
                ? NOTHING
                : of(
                        switch (name) {
                            case "sum" -> sum;
                            case "min" -> min;
                            case "max" -> max;
                            case "avg" -> sum / count;
                            default -> Math.sqrt(sumSquaredDeviations(array, sum / count) / count);
                        });
    }

    private static double sumSquaredDeviations(JsonValue array, double mean) {
        double sum = 0;
        for (JsonValue.Children elements = array.iterate(0); elements.advance(); ) {
            double deviation = elements.getValue().getDouble() - mean;
            sum += deviation * deviation;
        }
        return sum;
    }

    private static Operand getElement(Operand operand, long index) {
        JsonValue array = operand.asArray();
        long position = array == null || index >= 0 ? index : index + array.getSize();
        if (array == null || position < 0 || position >= array.getSize()) {
            return NOTHING;
        }
        boolean isMatch =
                operand instanceof Operand.Matches
                        || (operand instanceof Operand.Single single && single.isMatch());
        return new Operand.Single(array.getElement((int) position), isMatch);
    }

    private static Operand concatenate(List<Operand> arguments, Evaluation evaluation) {
        var joined = new Buffer();
        for (Operand argument : arguments) {
            JsonValue string = argument.as(Kind.STRING);
            if (string == null) {
                return NOTHING;
            }
            evaluation.reserve(2L * string.getSize());
            joined.append(evaluation.readString(string));
        }
        return arguments.isEmpty() ? NOTHING : Operand.of(new HeapValue.HeapString(joined));
    }

    private static Operand listKeys(Operand operand, Evaluation evaluation) {
        if (!(operand instanceof Operand.Matches) && operand.as(Kind.OBJECT) == null) {
            return NOTHING;
        }
        List<JsonValue> keys = new ArrayList<>();
        for (JsonValue value : listValues(operand)) {
            evaluation.spend(1);
            if (value.getKind() == Kind.OBJECT) {
                for (JsonValue.Children members = value.iterate(0); members.advance(); ) {
                    evaluation.retain(
                            keys,
                            new HeapValue.HeapString(Objects.requireNonNull(members.getName())));
                }
            }
        }
        return new Operand.Sequence(keys);
    }

    private static Operand append(Operand receiver, Operand argument, Evaluation evaluation) {
        List<JsonValue> appended =
                argument instanceof Operand.Sequence(List<JsonValue> values)
                        ? List.of(new HeapValue.HeapArray(values))
                        : listOutputs(argument);
        if (appended.isEmpty()) {
            return NOTHING;
        }
        JsonValue array =
                Objects.requireNonNullElseGet(
                        receiver.asArray(), () -> new HeapValue.HeapArray(listOutputs(receiver)));
        List<JsonValue> values = new ArrayList<>();
        for (JsonValue.Children elements = array.iterate(0); elements.advance(); ) {
            evaluation.retain(values, elements.getValue());
        }
        values.addAll(appended);
        return new Operand.Sequence(values);
    }

    /** Returns what a projection with the result {@code operand} replies. */
    static List<JsonValue> listOutputs(Operand operand) {
        if (operand instanceof Operand.Matches(List<JsonValue> values)) {
            return List.of(new HeapValue.HeapArray(values));
        }
        JsonValue number = operand.asNumber();
        return number != null && !Double.isFinite(number.getDouble())
                ? List.of()
                : listValues(operand);
    }

    private static List<JsonValue> listValues(Operand operand) {
        return switch (operand) {
            case Operand.Nothing _ -> List.of();
            case Operand.Single(JsonValue value, _) -> List.of(value);
            case Operand.Matches(List<JsonValue> values) -> values;
            case Operand.Sequence(List<JsonValue> values) -> values;
        };
    }

    private static Operand of(boolean value) {
        return Operand.of(Node.of(value));
    }

    private static Operand of(long number) {
        return Operand.of(Node.of(number));
    }

    private static Operand of(double number) {
        return Operand.of(Node.of(number));
    }
}
