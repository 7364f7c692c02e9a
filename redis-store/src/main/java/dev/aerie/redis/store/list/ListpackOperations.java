package dev.aerie.redis.store.list;

import static dev.aerie.redis.store.listpack.Listpacks.FIRST;

import dev.aerie.redis.api.bytes.ByteSource;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.bytes.BytesBuilder;
import dev.aerie.redis.api.bytes.Longs;
import dev.aerie.redis.api.value.ListValue.End;
import dev.aerie.redis.store.listpack.Listpacks;
import dev.aerie.redis.store.listpack.ResizableBlock;
import dev.aerie.redis.store.memory.Memory;
import dev.aerie.redis.store.memory.OffHeapBytes;

/** The list operations on one listpack, whether it is the whole list or a quicklist node. */
final class ListpackOperations {
    private final Memory memory;
    private final Listpacks listpacks;
    private final OffHeapBytes offHeapBytes;
    private final BytesBuilder digits = new BytesBuilder();

    ListpackOperations(Memory memory) {
        this.memory = memory;
        this.listpacks = new Listpacks(memory);
        this.offHeapBytes = new OffHeapBytes(memory);
    }

    /** The element at an offset, valid until the next one is read. */
    ByteSource element(long listpack, int at) {
        return listpacks.view(listpack, at, offHeapBytes, digits);
    }

    ByteSource peek(long listpack, End end) {
        return element(
                listpack,
                end == End.LEFT ? FIRST : listpacks.previous(listpack, listpacks.end(listpack)));
    }

    /** Whether an element equals the text, which {@link Longs#parse} has read as this number. */
    boolean matches(long listpack, int at, Bytes text, long number) {
        return listpacks.isInteger(listpack, at)
                ? listpacks.integer(listpack, at) == number && Longs.isValid(text, number)
                : listpacks.isText(listpack, at, text);
    }

    void push(ResizableBlock block, End end, Bytes element) {
        listpacks.insert(block, end == End.LEFT ? FIRST : block.length() - 1, element);
    }

    void drop(ResizableBlock block, End end, int count) {
        if (end == End.LEFT) {
            listpacks.delete(block, FIRST, count);
        } else {
            int to = block.length() - 1;
            listpacks.splice(block, listpacks.skip(block.address(), to, -count), to, 0, -count);
        }
    }

    /** Appends the last {@code count} elements of another listpack, which start at an offset. */
    void append(ResizableBlock block, long source, int from, int count) {
        int bytes = listpacks.end(source) - from;
        int end = block.length() - 1;
        memory.copy(source + from, listpacks.splice(block, end, end, bytes, count), bytes);
    }

    /** Removes up to {@code limit} equal elements, nearest to an end first, and counts them. */
    int remove(ResizableBlock block, Bytes element, End from, long limit) {
        long number = Longs.parse(element);
        int removed = 0;
        if (from == End.LEFT) {
            for (int at = FIRST; removed < limit && at < block.length() - 1; ) {
                if (removeIfEqual(block, at, element, number)) {
                    removed++;
                } else {
                    at = listpacks.next(block.address(), at);
                }
            }
        } else {
            for (int at = block.length() - 1; removed < limit && at > FIRST; ) {
                at = listpacks.previous(block.address(), at);
                if (removeIfEqual(block, at, element, number)) {
                    removed++;
                }
            }
        }
        return removed;
    }

    private boolean removeIfEqual(ResizableBlock block, int at, Bytes text, long number) {
        boolean equal = matches(block.address(), at, text, number);
        if (equal) {
            listpacks.delete(block, at, 1);
        }
        return equal;
    }
}
