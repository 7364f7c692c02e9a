package dev.aerie.redis.store.memory;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import org.agrona.collections.Int2ObjectHashMap;
import org.agrona.collections.IntArrayList;

/** Mappings that need no native access. An address is a mapping's number and an offset in it. */
final class ArenaMapper implements MemoryMapper {
    static final int OFFSET_BITS = 30;

    private static final int MAX_MAPPINGS = 1 << (48 - OFFSET_BITS);
    private static final int CACHE_LINE_BYTES = 64;

    private final Int2ObjectHashMap<Arena> arenas = new Int2ObjectHashMap<>();
    private final IntArrayList freeNumbers = new IntArrayList();

    /** Number 0 stays empty, so that a null address fails its check. */
    private MemorySegment[] segments = {MemorySegment.NULL};

    MemorySegment segmentOf(long address) {
        return segments[(int) (address >>> OFFSET_BITS)];
    }

    static long offsetOf(long address) {
        return address & ((1L << OFFSET_BITS) - 1);
    }

    @Override
    @SuppressWarnings("MustBeClosedChecker") // unmap and close do that
    public long map(long bytes) {
        int number =
                freeNumbers.isEmpty()
                        ? arenas.size() + 1
                        : freeNumbers.getInt(freeNumbers.size() - 1);
        if (bytes > Memory.MAX_MAPPING_BYTES || number == MAX_MAPPINGS) {
            throw new OutOfMemoryError("Checked memory cannot map " + bytes + " more bytes");
        }
        if (number == segments.length) {
            segments = Arrays.copyOf(segments, 2 * number);
        }
        Arena arena = Arena.ofShared();
        segments[number] = arena.allocate(bytes, CACHE_LINE_BYTES);
        arenas.put(number, arena);
        if (!freeNumbers.isEmpty()) {
            freeNumbers.popInt();
        }
        return (long) number << OFFSET_BITS;
    }

    @Override
    public boolean unmap(long address, long bytes) {
        if (bytes != segmentOf(address).byteSize()) {
            return false;
        }
        int number = (int) (address >>> OFFSET_BITS);
        arenas.remove(number).close();
        freeNumbers.addInt(number);
        return true;
    }

    /** An arena cannot release part of its memory. */
    @Override
    public void discard(long address, long bytes) {}

    @Override
    public void close() {
        arenas.values().forEach(Arena::close);
        arenas.clear();
    }
}
