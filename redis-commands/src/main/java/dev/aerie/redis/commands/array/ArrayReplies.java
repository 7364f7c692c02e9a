package dev.aerie.redis.commands.array;

import dev.aerie.redis.api.Reply;
import dev.aerie.redis.api.bytes.ByteSource;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.value.ArrayValue;
import org.jspecify.annotations.Nullable;

/** Writes indexes and elements to a reply. */
final class ArrayReplies {
    /** Limits a reply that has a null for each empty index, which no stored data bounds. */
    static final int MAX_POSITIONS = 1_000_000;

    private ArrayReplies() {}

    /** Writes an unsigned number: an integer below 2^63, and a big number from there on. */
    static void writeIndex(Reply reply, long index) {
        if (index >= 0) {
            reply.integer(index);
        } else {
            reply.bigNumber(Bytes.of(Long.toUnsignedString(index)));
        }
    }

    static void writeElement(Reply reply, @Nullable ByteSource element) {
        if (element == null) {
            reply.nullValue();
        } else {
            reply.bulk(element);
        }
    }

    /** Writes the index and the element at {@code cursor} as an array. */
    static void writePair(Reply reply, ArrayValue.Cursor cursor) {
        reply.array(2);
        writeIndex(reply, cursor.index());
        reply.bulk(cursor.element());
    }

    /** Writes an element or a null for each index from {@code start} to {@code end}. */
    static void writePositions(Reply reply, ArrayValue array, long start, long end) {
        int step = Long.compareUnsigned(start, end) > 0 ? -1 : 1;
        long nextIndex = start;
        for (var cursor = array.scan(start, end); cursor.next(); nextIndex += step) {
            for (long index = cursor.index(); nextIndex != index; nextIndex += step) {
                reply.nullValue();
            }
            reply.bulk(cursor.element());
        }
        for (; nextIndex != end + step; nextIndex += step) {
            reply.nullValue();
        }
    }
}
