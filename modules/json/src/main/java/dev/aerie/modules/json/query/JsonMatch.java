package dev.aerie.modules.json.query;

import dev.aerie.modules.json.document.HeapValue;
import dev.aerie.modules.json.document.JsonValue;
import dev.aerie.modules.json.text.JsonWriter;
import dev.aerie.redis.api.bytes.Bytes;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Objects;
import java.util.SequencedMap;

/**
 * A value in a stored document. It is valid while the key's handle is open and the key unchanged;
 * the bytes that it returns stay valid. An accessor for another kind throws {@link
 * IllegalStateException}.
 */
public final class JsonMatch {
    /** The kinds of value. An integer above the range of {@code long} is a {@link #DOUBLE}. */
    public enum Kind {
        NULL,
        BOOLEAN,
        INTEGER,
        DOUBLE,
        STRING,
        ARRAY,
        OBJECT
    }

    private final JsonValue value;

    JsonMatch(JsonValue value) {
        this.value = value;
    }

    static List<JsonMatch> wrapAll(List<JsonValue> values) {
        return values.stream().map(JsonMatch::new).toList();
    }

    /** Returns the text of an array of {@code matches}, as JSON.GET replies to a JSONPath. */
    public static Bytes toJsonArray(List<JsonMatch> matches) {
        return JsonWriter.toText(
                new HeapValue.HeapArray(matches.stream().map(match -> match.value).toList()));
    }

    /** Returns the value as JSON text without whitespace. */
    public Bytes toJson() {
        return JsonWriter.toText(value);
    }

    public Kind getKind() {
        return switch (value.getKind()) {
            case NULL -> Kind.NULL;
            case BOOLEAN -> Kind.BOOLEAN;
            case INTEGER -> Kind.INTEGER;
            case UNSIGNED, DOUBLE -> Kind.DOUBLE;
            case STRING -> Kind.STRING;
            case ARRAY -> Kind.ARRAY;
            case OBJECT -> Kind.OBJECT;
        };
    }

    public boolean getBoolean() {
        return getValueIf(getKind() == Kind.BOOLEAN).getBoolean();
    }

    public long getLong() {
        return getValueIf(getKind() == Kind.INTEGER).getLong();
    }

    /** Returns a double or an integer. */
    public double getDouble() {
        return getValueIf(value.getKind().isNumber()).getDouble();
    }

    /** Returns the UTF-8 bytes of a string, without quotes or escapes. */
    public Bytes getString() {
        return getValueIf(getKind() == Kind.STRING).getString();
    }

    /** Returns the number of elements of an array, members of an object, or bytes of a string. */
    public int getSize() {
        return getValueIf(value.getKind().isContainer() || getKind() == Kind.STRING).getSize();
    }

    public List<JsonMatch> getElements() {
        return wrapAll(getValueIf(getKind() == Kind.ARRAY).listValues());
    }

    /** Returns the members of an object, in their order. */
    public SequencedMap<Bytes, JsonMatch> getMembers() {
        SequencedMap<Bytes, JsonMatch> members = new LinkedHashMap<>();
        for (JsonValue.Children children = getValueIf(getKind() == Kind.OBJECT).iterate(0);
                children.advance(); ) {
            members.put(
                    Objects.requireNonNull(children.getName()), new JsonMatch(children.getValue()));
        }
        return members;
    }

    /**
     * Fills {@code target}, or returns false unless this is an array of exactly that many numbers.
     */
    public boolean readDoubles(double[] target) {
        if (getKind() != Kind.ARRAY || value.getSize() != target.length) {
            return false;
        }
        JsonValue.Children elements = value.iterate(0);
        for (int index = 0; elements.advance(); index++) {
            JsonValue element = elements.getValue();
            if (!element.getKind().isNumber()) {
                return false;
            }
            target[index] = element.getDouble();
        }
        return true;
    }

    private JsonValue getValueIf(boolean hasExpectedKind) {
        if (!hasExpectedKind) {
            throw new IllegalStateException(
                    "The accessor does not apply to a value of kind " + getKind());
        }
        return value;
    }
}
