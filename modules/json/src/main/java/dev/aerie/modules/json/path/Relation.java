package dev.aerie.modules.json.path;

import dev.aerie.modules.json.document.JsonValue;
import dev.aerie.modules.json.document.Kind;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The operators of a filter's comparison, in the order in which the parser tries their symbols. */
enum Relation {
    AT_LEAST(">="),
    GREATER(">"),
    AT_MOST("<="),
    LESS("<"),
    EQUAL("=="),
    NOT_EQUAL("!="),
    MATCHES("=~"),
    IN("in"),
    NOT_IN("nin"),
    SUBSET_OF("subsetof"),
    ANY_OF("anyof"),
    NONE_OF("noneof"),
    SIZE_OF("sizeof"),
    SIZE("size"),
    EMPTY("empty");

    private static final int UNORDERED = Integer.MIN_VALUE;

    private final String symbol;

    Relation(String symbol) {
        this.symbol = symbol;
    }

    String getSymbol() {
        return symbol;
    }

    boolean isWord() {
        return Character.isLetter(symbol.charAt(0));
    }

    boolean test(Operand left, Operand right, Evaluation evaluation) {
        evaluation.spend(1);
        return switch (this) {
            case NOT_EQUAL -> !EQUAL.test(left, right, evaluation);
            case NOT_IN -> !IN.test(left, right, evaluation);
            case NONE_OF -> !ANY_OF.test(left, right, evaluation);
            default -> {
                List<JsonValue> lefts = getAlternatives(left);
                if (lefts != null) {
                    yield lefts.stream()
                            .anyMatch(each ->
                                    test(
                                            new Operand.Single(
                                                    each, left instanceof Operand.Matches),
                                            right,
                                            evaluation));
                }
                List<JsonValue> rights =
                        this == IN || this == SUBSET_OF || this == ANY_OF
                                ? null
                                : getAlternatives(right);
                yield rights == null
                        ? testOnce(left, right, evaluation)
                        : rights.stream()
                                .anyMatch(each ->
                                        test(
                                                left,
                                                new Operand.Single(
                                                        each, right instanceof Operand.Matches),
                                                evaluation));
            }
        };
    }

    /** Returns the values of {@code operand} if it is enough that one of them passes, or null. */
    private @Nullable List<JsonValue> getAlternatives(Operand operand) {
        return switch (operand) {
            case Operand.Matches(List<JsonValue> values) -> values;
            case Operand.Sequence(List<JsonValue> values) when compareTo(EQUAL) <= 0 -> values;
            default -> null;
        };
    }

    private boolean testOnce(Operand left, Operand right, Evaluation evaluation) {
        return switch (this) {
            case EQUAL ->
                    left instanceof Operand.Single first
                            && right instanceof Operand.Single second
                            && areEqual(first, second, evaluation);
            case MATCHES -> evaluation.matchesPattern(left, right, false);
            case IN ->
                    left instanceof Operand.Single single
                            && contains(right, single.value(), evaluation);
            case SUBSET_OF ->
                    left.asArray() != null
                            && !hasElement(left, each -> !contains(right, each, evaluation));
            case ANY_OF -> hasElement(left, each -> contains(right, each, evaluation));
            case SIZE_OF, SIZE -> {
                JsonValue size = right.asNumber();
                yield size != null
                        && size.getDouble() > -1
                        && left.getLength(evaluation) == (long) size.getDouble();
            }
            case EMPTY -> {
                int length = left.getLength(evaluation);
                JsonValue expected = right.as(Kind.BOOLEAN);
                yield length >= 0 && expected != null && (length == 0) == expected.getBoolean();
            }
            default -> {
                int order =
                        left instanceof Operand.Single first
                                        && right instanceof Operand.Single second
                                ? compareScalars(first.value(), second.value(), evaluation)
                                : UNORDERED;
                boolean isInclusive = this == AT_LEAST || this == AT_MOST;
                boolean expectsGreater = this == AT_LEAST || this == GREATER;
                yield order != UNORDERED
                        && (order == 0 ? isInclusive : (order > 0) == expectsGreater);
            }
        };
    }

    /** Within containers, an integer equals a double only if both sides are matches. */
    private static boolean areEqual(
            Operand.Single left, Operand.Single right, Evaluation evaluation) {
        if (left.isMatch() && right.isMatch()) {
            return Equality.compare(left.value(), right.value(), false, evaluation);
        }
        return Equality.areEqual(left.value(), right.value(), evaluation);
    }

    private static int compareScalars(JsonValue left, JsonValue right, Evaluation evaluation) {
        if (left.getKind().isNumber() && right.getKind().isNumber()) {
            return Equality.compareNumbers(left, right);
        }
        return left.getKind() != right.getKind()
                ? UNORDERED
                : switch (left.getKind()) {
                    case STRING ->
                            evaluation.readString(left).compareTo(evaluation.readString(right));
                    case BOOLEAN -> Boolean.compare(left.getBoolean(), right.getBoolean());
                    case NULL -> 0;
                    default -> UNORDERED;
                };
    }

    private static boolean contains(Operand collection, JsonValue value, Evaluation evaluation) {
        evaluation.spend(1);
        return hasElement(collection, each -> Equality.areEqual(value, each, evaluation));
    }

    private static boolean hasElement(Operand collection, Predicate<JsonValue> condition) {
        JsonValue array = collection.asArray();
        if (array == null) {
            return false;
        }
        for (JsonValue.Children elements = array.iterate(0); elements.advance(); ) {
            if (condition.test(elements.getValue())) {
                return true;
            }
        }
        return false;
    }
}
