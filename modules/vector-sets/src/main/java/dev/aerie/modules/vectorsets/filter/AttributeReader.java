package dev.aerie.modules.vectorsets.filter;

import dev.aerie.redis.api.bytes.Bytes;
import java.util.ArrayList;
import org.jspecify.annotations.Nullable;

/**
 * Finds a top-level field in an element's attributes. They are any bytes, which are read as a JSON
 * object only as far as that field.
 */
final class AttributeReader {
    /** The deepest nesting of arrays in a field that is read. */
    static final int MAX_DEPTH = 128;

    private AttributeReader() {}

    /**
     * Returns the first {@code field}, or null if it is missing, invalid or has an object in it.
     */
    static @Nullable FilterValue findField(Bytes json, Bytes field) {
        var cursor = new TextCursor(json);
        for (boolean hasNext = cursor.accept("{"); hasNext; hasNext = cursor.accept(",")) {
            Bytes name = cursor.peekToken() == '"' ? cursor.readString() : null;
            if (name == null || !cursor.accept(":")) {
                return null;
            }
            if (name.equals(field)) {
                return readValue(cursor, 0);
            }
            skipValue(cursor);
        }
        return null;
    }

    private static @Nullable FilterValue readValue(TextCursor cursor, int depth) {
        return switch (cursor.peekToken()) {
            case '"' -> {
                Bytes string = cursor.readString();
                yield string == null ? null : new FilterValue.Text(string);
            }
            case '[' -> depth < MAX_DEPTH ? readArray(cursor, depth) : null;
            default -> {
                FilterValue value = readUnquoted(cursor);
                int next = cursor.peekToken();
                yield next == TextCursor.END || ",]}".indexOf(next) >= 0 ? value : null;
            }
        };
    }

    private static @Nullable FilterValue readUnquoted(TextCursor cursor) {
        if (cursor.accept("true")) {
            return FilterValue.of(true);
        }
        if (cursor.accept("false")) {
            return FilterValue.of(false);
        }
        return cursor.accept("null") ? new FilterValue.Null() : cursor.readNumber();
    }

    private static @Nullable FilterValue readArray(TextCursor cursor, int depth) {
        cursor.skipByte();
        var items = new ArrayList<FilterValue>();
        for (boolean hasNext = cursor.peekToken() != ']'; hasNext; hasNext = cursor.accept(",")) {
            FilterValue item = readValue(cursor, depth + 1);
            if (item == null) {
                return null;
            }
            items.add(item);
        }
        return cursor.accept("]") ? new FilterValue.Tuple(items) : null;
    }

    /** Moves to the next comma or closing bracket that is outside strings and nested values. */
    private static void skipValue(TextCursor cursor) {
        int depth = 0;
        for (int symbol = cursor.peek(0); symbol != TextCursor.END; symbol = cursor.peek(0)) {
            if (symbol == '"') {
                var _ = cursor.readString();
                continue;
            }
            if (symbol == '{' || symbol == '[') {
                depth++;
            } else if (symbol == '}' || symbol == ']') {
                depth--;
            }
            if (depth < 0 || (depth == 0 && symbol == ',')) {
                return;
            }
            cursor.skipByte();
        }
    }
}
