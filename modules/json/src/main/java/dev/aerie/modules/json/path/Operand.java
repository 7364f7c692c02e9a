package dev.aerie.modules.json.path;

import dev.aerie.modules.json.document.HeapValue;
import dev.aerie.modules.json.document.JsonValue;
import dev.aerie.modules.json.document.Kind;
import dev.aerie.modules.json.document.Strings;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The result of an expression. */
sealed interface Operand {

    /** No match, or the result of a function whose arguments have the wrong types. */
    enum Nothing implements Operand {
        NOTHING
    }

    /** One value, which a query has matched, or else a literal or computed one. */
    record Single(JsonValue value, boolean isMatch) implements Operand {}

    /** Two or more matches of a query. A comparison holds if it does for any of them. */
    record Matches(List<JsonValue> values) implements Operand {}

    /** The result of {@code keys()} or {@code append()}, each of whose values is an output. */
    record Sequence(List<JsonValue> values) implements Operand {}

    static Operand of(JsonValue computed) {
        return new Single(computed, false);
    }

    /** Returns the single value if it has {@code kind}, or null. */
    default @Nullable JsonValue as(Kind kind) {
        return this instanceof Single(JsonValue value, _) && value.getKind() == kind ? value : null;
    }

    default @Nullable JsonValue asNumber() {
        return this instanceof Single(JsonValue value, _) && value.getKind().isNumber()
                ? value
                : null;
    }

    /** Returns an array, or several values as one, or null. */
    default @Nullable JsonValue asArray() {
        return switch (this) {
            case Matches(List<JsonValue> values) -> new HeapValue.HeapArray(values);
            case Sequence(List<JsonValue> values) -> new HeapValue.HeapArray(values);
            default -> as(Kind.ARRAY);
        };
    }

    /** Returns the number of characters or children, or -1 if the operand has neither. */
    default int getLength(Evaluation evaluation) {
        return switch (this) {
            case Single(JsonValue value, _) when value.getKind() == Kind.STRING ->
                    Strings.countCodePoints(evaluation.readString(value));
            case Single(JsonValue value, _) when value.getKind().isContainer() -> value.getSize();
            case Sequence(List<JsonValue> values) -> values.size();
            default -> -1;
        };
    }
}
