package dev.aerie.modules.json.document;

import dev.aerie.redis.api.bytes.Bytes;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A read-only JSON value. Each accessor applies only to the kinds that it names. */
public sealed interface JsonValue permits Node, HeapValue {
    /** An iterator over the elements or members of a container. */
    interface Children {
        /** Advances to the next child, and returns false if there is none. */
        boolean advance();

        /** Returns the name of the current member, or null in an array. */
        @Nullable Bytes getName();

        JsonValue getValue();
    }

    Kind getKind();

    boolean getBoolean();

    /** Returns an integer, or the bits of an unsigned one. */
    long getLong();

    /** Returns any number as a double. */
    double getDouble();

    /** Returns the UTF-8 bytes of a string. */
    Bytes getString();

    /** Returns the number of bytes of a string, or of children of a container. */
    int getSize();

    /** Returns the member {@code name}, or null if there is none or this is not an object. */
    @Nullable JsonValue getMember(Bytes name);

    /** Returns the element of an array at {@code index}, which is below its size. */
    JsonValue getElement(int index);

    /** Iterates over a container from the child at {@code firstIndex}, which is 0 for an object. */
    Children iterate(int firstIndex);

    /** Returns the elements of an array, or the values of an object. */
    default List<JsonValue> listValues() {
        List<JsonValue> values = new ArrayList<>();
        for (Children children = iterate(0); children.advance(); ) {
            values.add(children.getValue());
        }
        return values;
    }
}
