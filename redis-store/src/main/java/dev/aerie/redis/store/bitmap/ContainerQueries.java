package dev.aerie.redis.store.bitmap;

import dev.aerie.redis.api.bytes.BitScanner;
import dev.aerie.redis.api.value.BitmapChunk;
import dev.aerie.redis.store.memory.Memory;

/** Counts and finds bits in an inclusive range of positions of one of the {@link Containers}. */
final class ContainerQueries {
    private final Containers containers;
    private final Memory memory;
    private final BitScanner scanner = new BitScanner();

    ContainerQueries(Containers containers, Memory memory) {
        this.containers = containers;
        this.memory = memory;
    }

    /** Returns the 64 bits from {@code position}, a multiple of 64, the first as the highest. */
    long getWord(long container, int position) {
        if (Containers.getKind(container) == Containers.BITSET) {
            return Long.reverseBytes(
                    memory.getLong(Containers.getBlock(container) + position / Byte.SIZE));
        }
        boolean isRuns = Containers.getKind(container) == Containers.RUNS;
        int index = containers.countNumbersBelow(container, position);
        long word = isRuns && index % 2 != 0 ? -1 : 0;
        for (int count = containers.getNumberCount(container); index < count; index++) {
            int distance = containers.getNumber(container, index) - position;
            if (distance >= Long.SIZE) {
                break;
            }
            word ^= (isRuns ? -1L : Long.MIN_VALUE) >>> distance;
        }
        return word;
    }

    int countOnes(long container, int first, int last) {
        if (last - first == BitmapChunk.BITS - 1) {
            return Containers.getCardinality(container);
        }
        return switch (Containers.getKind(container)) {
            case Containers.ARRAY ->
                    containers.countNumbersBelow(container, last + 1)
                            - containers.countNumbersBelow(container, first);
            case Containers.BITSET -> countInBitset(container, first, last);
            default -> countInRuns(container, first, last);
        };
    }

    /** Scans the range or the rest of the chunk, whichever is shorter. */
    private int countInBitset(long container, int first, int last) {
        if (last - first < BitmapChunk.BITS / 2) {
            return scanBitset(container, first, last);
        }
        return Containers.getCardinality(container)
                - scanBitset(container, 0, first - 1)
                - scanBitset(container, last + 1, BitmapChunk.BITS - 1);
    }

    private int scanBitset(long container, int first, int last) {
        return first > last
                ? 0
                : (int) scanner.countOnes(containers.getBitset(container), first, last);
    }

    private int countInRuns(long container, int first, int last) {
        int ones = 0;
        for (int i = containers.countNumbersBelow(container, first + 1) & -2;
                containers.getTransition(container, i) <= last;
                i += 2) {
            ones +=
                    Math.min(containers.getTransition(container, i + 1), last + 1)
                            - Math.max(containers.getTransition(container, i), first);
        }
        return ones;
    }

    /** As {@link BitScanner#findBits}. {@code container} may be {@link Containers#NONE}. */
    int findBits(
            long container,
            boolean bit,
            int first,
            int last,
            long base,
            long[] offsets,
            int start) {
        if (Containers.getKind(container) == Containers.BITSET) {
            return scanner.findBits(
                    containers.getBitset(container), bit, first, last, base, offsets, start);
        }
        int count = start;
        int numberCount = containers.getNumberCount(container);
        if (Containers.getKind(container) == Containers.RUNS) {
            int index = containers.countNumbersBelow(container, first + 1);
            for (int from = first; from <= last && count < offsets.length; index++) {
                int end = Math.min(containers.getTransition(container, index), last + 1);
                if ((index % 2 != 0) == bit) {
                    count = appendRange(base + from, base + end, offsets, count);
                }
                from = end;
            }
            return count;
        }
        int index = containers.countNumbersBelow(container, first);
        for (int from = first; from <= last && count < offsets.length; index++) {
            int one =
                    index < numberCount ? containers.getNumber(container, index) : BitmapChunk.BITS;
            if (!bit) {
                count = appendRange(base + from, base + Math.min(one, last + 1), offsets, count);
            } else if (one <= last) {
                offsets[count++] = base + one;
            }
            from = one + 1;
        }
        return count;
    }

    private static int appendRange(long from, long to, long[] offsets, int start) {
        int count = start;
        for (long offset = from; offset < to && count < offsets.length; offset++) {
            offsets[count++] = offset;
        }
        return count;
    }
}
