package dev.aerie.redis.store.bitmap;

import dev.aerie.redis.api.bytes.ByteSource;
import dev.aerie.redis.api.value.BitmapChunk;
import dev.aerie.redis.store.chunk.ChunkTree;
import dev.aerie.redis.store.chunk.SortedShorts;
import dev.aerie.redis.store.keyspace.StoreContext;
import dev.aerie.redis.store.memory.Allocator;
import dev.aerie.redis.store.memory.Memory;
import dev.aerie.redis.store.memory.OffHeapBytes;

/**
 * The containers of Roaring bitmaps, each for the set bits of one chunk (Lemire et al.,
 * "Consistently faster and smaller compressed bitmaps with Roaring", 2016). A container is a word
 * that holds its cardinality, so counting reads no block, and a bitset's block is exactly 8 KB.
 *
 * <pre>
 * container: cardinality - 1 (16 bits) | address of the block (48), whose lowest 2 are the kind
 * array:     position (2)..., ascending, at most 4,096
 * bitset:    the chunk's bytes, as in a string; more than 4,096 bits are set
 * runs:      count (2) | position of a bit that differs from its predecessor (2)..., ascending
 * </pre>
 *
 * Runs are stored as transitions, so that flipping a bit adds or removes two numbers of a sorted
 * array, and needs no cases for splitting and merging.
 */
final class Containers {
    /** The container of a chunk without set bits. */
    static final long NONE = 0;

    static final int ARRAY = 0;
    static final int BITSET = 1;
    static final int RUNS = 2;
    static final int MAX_ARRAY_CARDINALITY = 4096;

    private static final int CARDINALITY_SHIFT = 48;
    private static final long KIND_MASK = 3;
    private static final long ADDRESS_MASK = (1L << CARDINALITY_SHIFT) - 1 - KIND_MASK;

    /** Runs may exceed another kind by so many numbers, so that a flip seldom converts them. */
    private static final int SPARE_TRANSITIONS = 16;

    private final Memory memory;
    private final Allocator allocator;
    private final ChunkTree trees;
    private final OffHeapBytes bitset;
    private final BitmapChunk scratch = new BitmapChunk();
    private final char[] numbers = new char[MAX_ARRAY_CARDINALITY + 1];

    Containers(StoreContext context, ChunkTree trees) {
        memory = context.memory();
        allocator = context.allocator();
        this.trees = trees;
        bitset = new OffHeapBytes(memory);
    }

    static int getKind(long container) {
        return (int) (container & KIND_MASK);
    }

    static int getCardinality(long container) {
        return container == NONE ? 0 : (int) (container >>> CARDINALITY_SHIFT) + 1;
    }

    static long getBlock(long container) {
        return container & ADDRESS_MASK;
    }

    /** Returns how many positions an array or runs have. */
    int getNumberCount(long container) {
        return getKind(container) == RUNS
                ? memory.getShort(getBlock(container))
                : getCardinality(container);
    }

    int getNumber(long container, int index) {
        return SortedShorts.get(memory, getNumbers(container), index);
    }

    /** Returns how many of the positions of an array or runs are below {@code bound}. */
    int countNumbersBelow(long container, int bound) {
        return SortedShorts.countBelow(
                memory, getNumbers(container), getNumberCount(container), bound);
    }

    /** Returns the transition at {@code index} of runs, or the chunk's end after the last. */
    int getTransition(long container, int index) {
        return index < getNumberCount(container) ? getNumber(container, index) : BitmapChunk.BITS;
    }

    /** Returns a view of a bitset, valid until the next call. */
    ByteSource getBitset(long container) {
        return bitset.wrap(getBlock(container), BitmapChunk.BYTES);
    }

    int getBytes(long container) {
        return switch (getKind(container)) {
            case ARRAY -> getCardinality(container) * Short.BYTES;
            case BITSET -> BitmapChunk.BYTES;
            default -> (1 + getNumberCount(container)) * Short.BYTES;
        };
    }

    boolean getBit(long container, int position) {
        if (getKind(container) == BITSET) {
            return (memory.getByte(getBlock(container) + (position >>> 3)) << (position & 7) & 0x80)
                    != 0;
        }
        int count = countNumbersBelow(container, position + 1);
        return getKind(container) == RUNS
                ? count % 2 != 0
                : count > 0 && getNumber(container, count - 1) == position;
    }

    /** Changes the bit at {@code position} to {@code bit}, and returns the new container. */
    long flipBit(long body, long container, int position, boolean bit) {
        int cardinality = getCardinality(container) + (bit ? 1 : -1);
        long block = getBlock(container);
        if (cardinality == 0) {
            free(body, container);
            return NONE;
        }
        if (container == NONE) {
            numbers[0] = (char) position;
            return createFromNumbers(body, ARRAY, 1, 1);
        }
        if (getKind(container) == ARRAY) {
            block = toggleNumber(body, block, 0, getCardinality(container), position);
            long array = pack(block, ARRAY, cardinality);
            return cardinality > MAX_ARRAY_CARDINALITY ? encodeAgain(body, array) : array;
        }
        if (getKind(container) == BITSET) {
            long address = block + (position >>> 3);
            memory.putByte(address, memory.getByte(address) ^ (0x80 >>> (position & 7)));
            long changed = pack(block, BITSET, cardinality);
            return cardinality > MAX_ARRAY_CARDINALITY ? changed : encodeAgain(body, changed);
        }
        long runs = pack(flipInRuns(body, container, position), RUNS, cardinality);
        return getNumberCount(runs)
                        > Math.min(cardinality, MAX_ARRAY_CARDINALITY) + SPARE_TRANSITIONS
                ? encodeAgain(body, runs)
                : runs;
    }

    /** Toggles the transitions before and after {@code position}, and returns the new block. */
    private long flipInRuns(long body, long container, int position) {
        long block = getBlock(container);
        for (int number = position; number <= position + 1 && number < BitmapChunk.BITS; number++) {
            block = toggleNumber(body, block, Short.BYTES, memory.getShort(block), number);
        }
        return block;
    }

    /**
     * Adds {@code number} to a block of {@code count} sorted numbers, or removes it if it is there,
     * and returns the new block. A header, if there is one, holds the count.
     */
    private long toggleNumber(long body, long block, int headerBytes, int count, int number) {
        int index = SortedShorts.countBelow(memory, block + headerBytes, count, number);
        boolean removes =
                index < count && SortedShorts.get(memory, block + headerBytes, index) == number;
        long offset = headerBytes + (long) index * Short.BYTES;
        long bytes = headerBytes + (long) count * Short.BYTES;
        long resized;
        if (removes) {
            memory.copy(block + offset + Short.BYTES, block + offset, bytes - offset - Short.BYTES);
            resized = trees.resize(body, block, bytes, bytes - Short.BYTES);
        } else {
            resized = trees.resize(body, block, bytes, bytes + Short.BYTES);
            memory.copy(resized + offset, resized + offset + Short.BYTES, bytes - offset);
            memory.putShort(resized + offset, number);
        }
        if (headerBytes != 0) {
            memory.putShort(resized, removes ? count - 1 : count + 1);
        }
        return resized;
    }

    private long encodeAgain(long body, long container) {
        decode(container, scratch);
        free(body, container);
        return encode(body, scratch);
    }

    /** Replaces the content of {@code target} with the bits of {@code container}. */
    void decode(long container, BitmapChunk target) {
        if (getKind(container) == BITSET) {
            target.load(getBitset(container), 0, BitmapChunk.BYTES);
            return;
        }
        int count = getNumberCount(container);
        if (container == NONE) {
            target.clear();
        } else if (getKind(container) == ARRAY) {
            memory.readChars(getBlock(container), numbers, count);
            target.loadPositions(numbers, count);
        } else {
            target.clear();
            for (int i = 0; i < count; i += 2) {
                target.setRange(getNumber(container, i), getTransition(container, i + 1));
            }
        }
    }

    /** Returns the smallest container with the bits of {@code source}, owned by {@code body}. */
    long encode(long body, BitmapChunk source) {
        int cardinality = source.countOnes();
        if (cardinality == 0) {
            return NONE;
        }
        if (cardinality == BitmapChunk.BITS) {
            numbers[0] = 0;
            return createFromNumbers(body, RUNS, 1, cardinality);
        }
        int transitionCount =
                cardinality <= MAX_ARRAY_CARDINALITY
                        ? 2 * countRuns(source.copyPositions(numbers))
                        : source.countTransitions(MAX_ARRAY_CARDINALITY);
        if (1 + transitionCount < Math.min(cardinality, MAX_ARRAY_CARDINALITY)) {
            return createFromNumbers(body, RUNS, source.copyTransitions(numbers), cardinality);
        }
        if (cardinality <= MAX_ARRAY_CARDINALITY) {
            return createFromNumbers(body, ARRAY, cardinality, cardinality);
        }
        long block = trees.allocate(body, BitmapChunk.BYTES);
        memory.write(block, source.getContent(BitmapChunk.BYTES));
        return pack(block, BITSET, cardinality);
    }

    private int countRuns(int positionCount) {
        int runCount = 1;
        for (int i = 1; i < positionCount; i++) {
            runCount += (numbers[i - 1] + 1 - numbers[i]) >>> 31;
        }
        return runCount;
    }

    private long createFromNumbers(long body, int kind, int count, int cardinality) {
        long block = trees.allocate(body, (kind == RUNS ? 1L + count : count) * Short.BYTES);
        long container = pack(block, kind, cardinality);
        memory.putShort(block, count); // an array's first position overwrites it
        memory.writeChars(getNumbers(container), numbers, count);
        return container;
    }

    /** Returns an equal container that {@code body} owns. */
    long copy(long body, long container) {
        return container == NONE
                ? NONE
                : withBlock(
                        container, trees.duplicate(body, getBlock(container), getBytes(container)));
    }

    long relocate(long container) {
        return withBlock(container, allocator.relocate(getBlock(container), getBytes(container)));
    }

    void free(long body, long container) {
        if (container != NONE) {
            trees.free(body, getBlock(container), getBytes(container));
        }
    }

    private static long getNumbers(long container) {
        return getBlock(container) + (getKind(container) == RUNS ? Short.BYTES : 0);
    }

    private static long withBlock(long container, long block) {
        return (container & ~ADDRESS_MASK) | block;
    }

    private static long pack(long block, int kind, int cardinality) {
        return (cardinality - 1L) << CARDINALITY_SHIFT | block | kind;
    }
}
