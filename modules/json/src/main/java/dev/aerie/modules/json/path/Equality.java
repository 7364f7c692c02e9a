package dev.aerie.modules.json.path;

import dev.aerie.modules.json.document.JsonValue;
import dev.aerie.modules.json.document.Kind;
import dev.aerie.redis.api.bytes.Bytes;

/** Deep equality of JSON values. */
public final class Equality {
    private Equality() {}

    /** Returns whether the values are equal, where an integer never equals a double. */
    public static boolean areIdentical(JsonValue left, JsonValue right, Evaluation evaluation) {
        return compare(left, right, true, evaluation);
    }

    /**
     * As {@link #areIdentical}, but two numbers that are not within containers compare by value.
     */
    static boolean areEqual(JsonValue left, JsonValue right, Evaluation evaluation) {
        return compare(left, right, left.getKind().isContainer(), evaluation);
    }

    static boolean compare(
            JsonValue left, JsonValue right, boolean isStrict, Evaluation evaluation) {
        evaluation.spend(1);
        Kind kind = left.getKind();
        if (kind.isNumber() && right.getKind().isNumber()) {
            return (!isStrict || kind == right.getKind()) && compareNumbers(left, right) == 0;
        }
        return kind == right.getKind()
                && switch (kind) {
                    case BOOLEAN -> left.getBoolean() == right.getBoolean();
                    case STRING ->
                            left.getSize() == right.getSize()
                                    && evaluation.readString(left).equals(right.getString());
                    case ARRAY, OBJECT ->
                            left.getSize() == right.getSize()
                                    && compareChildren(left, right, isStrict, evaluation);
                    default -> true;
                };
    }

    private static boolean compareChildren(
            JsonValue left, JsonValue right, boolean isStrict, Evaluation evaluation) {
        JsonValue.Children others = right.iterate(0);
        for (JsonValue.Children children = left.iterate(0);
                children.advance() && others.advance(); ) {
            Bytes name = children.getName();
            JsonValue other = name == null ? others.getValue() : right.getMember(name);
            if (other == null || !compare(children.getValue(), other, isStrict, evaluation)) {
                return false;
            }
        }
        return true;
    }

    /** Integers of one kind compare exactly, and other numbers as doubles. */
    static int compareNumbers(JsonValue left, JsonValue right) {
        if (left.getKind() == right.getKind() && left.getKind() != Kind.DOUBLE) {
            return Long.compare(left.getLong(), right.getLong());
        }
        double leftNumber = left.getDouble();
        double rightNumber = right.getDouble();
        return leftNumber < rightNumber ? -1 : leftNumber > rightNumber ? 1 : 0;
    }
}
