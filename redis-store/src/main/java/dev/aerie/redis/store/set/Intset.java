package dev.aerie.redis.store.set;

import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.bytes.BytesBuilder;
import dev.aerie.redis.api.bytes.Longs;
import dev.aerie.redis.api.setting.Setting;
import dev.aerie.redis.api.value.Value;
import dev.aerie.redis.store.keyspace.KeyHandle;
import dev.aerie.redis.store.memory.Memory;
import dev.aerie.redis.store.unordered.ListpackLimits;
import dev.aerie.redis.store.unordered.MemberIterator;

/**
 * A set of integers in Redis's intset layout, so that it lists them in the same order and saving it
 * is a copy. The width only ever grows.
 *
 * <pre>
 * bytes of each integer: 2, 4 or 8 (4) | count (4) | the integers, ascending
 * </pre>
 */
final class Intset implements SetStorage {
    static final int HEADER_BYTES = 8;

    static final int COUNT = 4;
    private static final int MAX_COUNT = ListpackLimits.MAX_PACKED_BYTES / Long.BYTES;

    private final KeyHandle handle;
    private final Memory memory;
    private final Setting<Long> maxEntries;

    Intset(KeyHandle handle, Memory memory, Setting<Long> maxEntries) {
        this.handle = handle;
        this.memory = memory;
        this.maxEntries = maxEntries;
    }

    /** Writes an empty intset of {@link #HEADER_BYTES}. */
    void initialize(long address) {
        memory.putInt(address, Short.BYTES);
        memory.putInt(address + COUNT, 0);
    }

    boolean allowsCount(long count) {
        return count <= Math.min(maxEntries.get(), MAX_COUNT);
    }

    @Override
    public long size() {
        return count();
    }

    @Override
    public long find(Bytes member) {
        long number = Longs.parse(member);
        return Longs.isValid(member, number)
                ? Math.max(search(number), MemberIterator.NOT_FOUND)
                : MemberIterator.NOT_FOUND;
    }

    @Override
    public Bytes read(long position, BytesBuilder into) {
        return into.clear().appendLong(get((int) position, width()));
    }

    @Override
    public long tryAdd(Bytes member, long expirationTime, long batchSize) {
        long number = Longs.parse(member);
        if (!Longs.isValid(member, number)) {
            return NEEDS_CONVERSION;
        }
        int found = search(number);
        if (found >= 0) {
            return found;
        }
        if (expirationTime != Value.NO_DEADLINE || !allowsCount(Math.max(count() + 1, batchSize))) {
            return NEEDS_CONVERSION;
        }
        int width = Math.max(width(), widthOf(number));
        if (width > width()) {
            widenTo(width);
        }
        memory.addInt(handle.splice(offset(~found, width), 0, width) + COUNT, 1);
        put(~found, width, number);
        return ADDED;
    }

    @Override
    public void remove(long position, Bytes member) {
        memory.addInt(handle.splice(offset((int) position, width()), width(), 0) + COUNT, -1);
    }

    @Override
    public void startIteration(MemberIterator iterator) {
        iterator.startArray(count());
    }

    /** The number's index or, if it is absent, the complement of where it belongs. */
    private int search(long number) {
        int width = width();
        int low = 0;
        int high = count();
        while (low < high) {
            int middle = (low + high) >>> 1;
            long other = get(middle, width);
            if (other == number) {
                return middle;
            }
            if (other < number) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        return ~low;
    }

    private void widenTo(int width) {
        int narrow = width();
        memory.putInt(handle.splice(handle.length(), 0, count() * (width - narrow)), width);
        for (int i = count() - 1; i >= 0; i--) { // backwards, so that none is overwritten unread
            put(i, width, get(i, narrow));
        }
    }

    long get(int index, int width) {
        long address = handle.address() + offset(index, width);
        return switch (width) {
            case Short.BYTES -> memory.getShort(address);
            case Integer.BYTES -> memory.getInt(address);
            default -> memory.getLong(address);
        };
    }

    private void put(int index, int width, long number) {
        long address = handle.address() + offset(index, width);
        switch (width) {
            case Short.BYTES -> memory.putShort(address, (int) number);
            case Integer.BYTES -> memory.putInt(address, (int) number);
            default -> memory.putLong(address, number);
        }
    }

    int width() {
        return memory.getInt(handle.address());
    }

    private int count() {
        return memory.getInt(handle.address() + COUNT);
    }

    private static int offset(int index, int width) {
        return HEADER_BYTES + index * width;
    }

    private static int widthOf(long number) {
        return number == (short) number
                ? Short.BYTES
                : number == (int) number ? Integer.BYTES : Long.BYTES;
    }
}
