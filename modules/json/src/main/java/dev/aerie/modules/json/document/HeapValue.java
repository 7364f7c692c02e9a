package dev.aerie.modules.json.document;

import dev.aerie.redis.api.bytes.Bytes;
import java.util.List;
import java.util.SequencedMap;
import org.jspecify.annotations.Nullable;

/** A string or container that is in no document: a literal of a path, or a computed result. */
public sealed interface HeapValue extends JsonValue {
    record HeapString(Bytes bytes) implements HeapValue {
        @Override
        public Kind getKind() {
            return Kind.STRING;
        }

        @Override
        public Bytes getString() {
            return bytes;
        }

        @Override
        public int getSize() {
            return bytes.length();
        }
    }

    record HeapArray(List<JsonValue> elements) implements HeapValue {
        @Override
        public Kind getKind() {
            return Kind.ARRAY;
        }

        @Override
        public int getSize() {
            return elements.size();
        }

        @Override
        public JsonValue getElement(int index) {
            return elements.get(index);
        }

        @Override
        public Children iterate(int firstIndex) {
            return iterateLists(null, elements.subList(firstIndex, elements.size()));
        }
    }

    record HeapObject(SequencedMap<Bytes, JsonValue> members) implements HeapValue {
        @Override
        public Kind getKind() {
            return Kind.OBJECT;
        }

        @Override
        public int getSize() {
            return members.size();
        }

        @Override
        public @Nullable JsonValue getMember(Bytes name) {
            return members.get(name);
        }

        @Override
        public Children iterate(int firstIndex) {
            return iterateLists(List.copyOf(members.keySet()), List.copyOf(members.values()));
        }
    }

    private static Children iterateLists(@Nullable List<Bytes> names, List<JsonValue> values) {
        return new Children() {
            private int index = -1;

            @Override
            public boolean advance() {
                return ++index < values.size();
            }

            @Override
            public @Nullable Bytes getName() {
                return names == null ? null : names.get(index);
            }

            @Override
            public JsonValue getValue() {
                return values.get(index);
            }
        };
    }

    @Override
    default boolean getBoolean() {
        throw new IllegalStateException("Not a boolean: " + getKind());
    }

    @Override
    default long getLong() {
        throw new IllegalStateException("Not an integer: " + getKind());
    }

    @Override
    default double getDouble() {
        throw new IllegalStateException("Not a number: " + getKind());
    }

    @Override
    default Bytes getString() {
        throw new IllegalStateException("Not a string: " + getKind());
    }

    @Override
    default @Nullable JsonValue getMember(Bytes name) {
        return null;
    }

    @Override
    default JsonValue getElement(int index) {
        throw new IllegalStateException("Not an array: " + getKind());
    }

    @Override
    default Children iterate(int firstIndex) {
        throw new IllegalStateException("Not a container: " + getKind());
    }
}
