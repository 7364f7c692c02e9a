package dev.aerie.redis.commands.common;

import dev.aerie.redis.api.Db;
import dev.aerie.redis.api.bytes.ByteSource;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.bytes.BytesBuilder;
import dev.aerie.redis.api.bytes.BytesView;
import org.agrona.collections.IntArrayList;

/** Copies of byte strings in one growing array, which is charged to the memory budget. */
public final class ElementBuffer {
    private static final int MAX_RETAINED_ELEMENTS = 16 * 1024;

    private final BytesBuilder bytes = new BytesBuilder();
    private final IntArrayList endOffsets = new IntArrayList();
    private final BytesView view = new BytesView();

    public void add(ByteSource element, Db db) {
        int capacity = bytes.array().length;
        if (element.length() > capacity - bytes.length()) {
            db.reserveMemory(Math.max(2L * capacity, (long) bytes.length() + element.length()));
        }
        endOffsets.addInt(bytes.append(element).length());
    }

    public int size() {
        return endOffsets.size();
    }

    /** Returns a view of the element at {@code index}, valid until the next call. */
    public Bytes get(int index) {
        int start = index == 0 ? 0 : endOffsets.getInt(index - 1);
        return view.wrap(bytes.array(), start, endOffsets.getInt(index) - start);
    }

    /** Removes all elements, and releases the arrays if they have grown large. */
    public void clear() {
        boolean isLarge = size() > MAX_RETAINED_ELEMENTS;
        endOffsets.clear();
        if (isLarge) {
            endOffsets.trimToSize();
        }
        view.wrapFrom(bytes.clear(), 0);
    }
}
