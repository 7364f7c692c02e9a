package dev.aerie.redis.store.bitmap;

import dev.aerie.redis.api.bytes.ByteSource;
import dev.aerie.redis.api.value.BitSequence;
import dev.aerie.redis.api.value.BitmapChunk;
import dev.aerie.redis.store.chunk.ChunkCursor;
import dev.aerie.redis.store.chunk.ChunkTree;
import dev.aerie.redis.store.keyspace.StoreContext;
import dev.aerie.redis.store.memory.Memory;
import org.agrona.collections.Long2ObjectHashMap;

/**
 * Reads and edits compressed bitmaps. A bitmap is a {@link ChunkTree} from the index of each chunk
 * that has a set bit to its {@linkplain Containers container}.
 *
 * <p>The RoaringBitmap library does not serve here: its mutable bitmaps are heap objects, and those
 * that it maps from off-heap buffers are immutable.
 *
 * <pre>
 * body: tree header | length in bytes (8) | number of set bits (8)
 * </pre>
 */
final class RoaringBitmaps {
    /** The bits of an offset that are a position in its chunk. */
    static final int POSITION_BITS = 16;

    private static final int BYTE_LENGTH = ChunkTree.HEADER_BYTES;
    private static final int CARDINALITY = BYTE_LENGTH + 8;
    static final int BODY_BYTES = CARDINALITY + 8;

    final ChunkTree trees;
    final Containers containers;

    private final Memory memory;
    private final ContainerQueries queries;
    private final ChunkCursor cursor;
    private final BitmapChunk scratch = new BitmapChunk();

    /** The running snapshots, by body. */
    private final Long2ObjectHashMap<FrozenContainers> snapshots = new Long2ObjectHashMap<>();

    RoaringBitmaps(StoreContext context) {
        memory = context.memory();
        trees = new ChunkTree(context);
        containers = new Containers(context, trees);
        queries = new ContainerQueries(containers, memory);
        cursor = new ChunkCursor(trees);
    }

    long create() {
        return trees.create(BODY_BYTES);
    }

    /** Creates a bitmap with the length and the bits of {@code string}. */
    long createFrom(ByteSource string) {
        long body = create();
        int byteLength = string.length();
        setByteLength(body, byteLength);
        for (int from = 0; from < byteLength; from += BitmapChunk.BYTES) {
            scratch.load(string, from, Math.min(BitmapChunk.BYTES, byteLength - from));
            writeChunk(body, from / BitmapChunk.BYTES, scratch);
        }
        return body;
    }

    long getByteLength(long body) {
        return memory.getLong(body + BYTE_LENGTH);
    }

    void setByteLength(long body, long byteLength) {
        memory.putLong(body + BYTE_LENGTH, byteLength);
    }

    /**
     * Makes writes to {@code body} first offer the container that they change to {@code snapshot}.
     */
    void attachSnapshot(long body, FrozenContainers snapshot) {
        snapshots.put(body, snapshot);
    }

    void detachSnapshot(long body) {
        snapshots.remove(body);
    }

    long findContainer(long body, long chunkIndex) {
        return getContainer(trees.find(body, chunkIndex));
    }

    private long getContainer(long entry) {
        return entry == 0 ? Containers.NONE : trees.getValue(entry);
    }

    boolean getBit(long body, long offset) {
        return containers.getBit(findContainer(body, offset >>> POSITION_BITS), (char) offset);
    }

    /** Returns the 64 bits from {@code offset}, a multiple of 64, the first as the highest. */
    long getWord(long body, long offset) {
        return queries.getWord(findContainer(body, offset >>> POSITION_BITS), (char) offset);
    }

    /** Changes the bit at {@code offset} to {@code bit}, which it must not equal. */
    void flipBit(long body, long offset, boolean bit) {
        long chunkIndex = offset >>> POSITION_BITS;
        long entry = findEntryToWrite(body, chunkIndex);
        replaceContainer(
                body,
                chunkIndex,
                entry,
                containers.flipBit(body, getContainer(entry), (char) offset, bit));
    }

    void writeChunk(long body, long chunkIndex, BitmapChunk source) {
        long container = containers.encode(body, source);
        long entry = findEntryToWrite(body, chunkIndex);
        containers.free(body, getContainer(entry));
        replaceContainer(body, chunkIndex, entry, container);
    }

    private long findEntryToWrite(long body, long chunkIndex) {
        long entry = trees.find(body, chunkIndex);
        FrozenContainers snapshot = snapshots.isEmpty() ? null : snapshots.get(body);
        if (snapshot != null) {
            snapshot.preserve(chunkIndex, getContainer(entry));
        }
        return entry;
    }

    private void replaceContainer(long body, long chunkIndex, long entry, long container) {
        int addedCount =
                Containers.getCardinality(container)
                        - Containers.getCardinality(getContainer(entry));
        memory.addLong(body + CARDINALITY, addedCount);
        if (entry != 0 && container != Containers.NONE) {
            trees.setValue(entry, container);
        } else if (entry != 0) {
            trees.remove(body, chunkIndex);
        } else if (container != Containers.NONE) {
            trees.insert(body, chunkIndex, container);
        }
    }

    long countOnes(long body, long first, long last) {
        if (first == 0 && last == getByteLength(body) * Byte.SIZE - 1) {
            return memory.getLong(body + CARDINALITY);
        }
        long ones = 0;
        cursor.open(body, first >>> POSITION_BITS, false);
        while (cursor.next() && cursor.getKey() <= last >>> POSITION_BITS) {
            long base = cursor.getKey() << POSITION_BITS;
            ones +=
                    queries.countOnes(
                            cursor.getValue(),
                            clampPosition(first - base),
                            clampPosition(last - base));
        }
        return ones;
    }

    /** As {@link BitSequence#findBits}. */
    int findBits(long body, boolean bit, long first, long last, long[] offsets) {
        int count = 0;
        boolean hasEntry = cursor.open(body, first >>> POSITION_BITS, false).next();
        for (long chunkIndex = first >>> POSITION_BITS; count < offsets.length; chunkIndex++) {
            long storedIndex = hasEntry ? cursor.getKey() : BitSequence.NO_CHUNK;
            if (bit) {
                chunkIndex = storedIndex;
            }
            if (chunkIndex > last >>> POSITION_BITS) {
                break;
            }
            long container = Containers.NONE;
            if (chunkIndex == storedIndex) {
                container = cursor.getValue();
                hasEntry = cursor.next();
            }
            if (bit || Containers.getCardinality(container) < BitmapChunk.BITS) {
                long base = chunkIndex << POSITION_BITS;
                count =
                        queries.findBits(
                                container,
                                bit,
                                clampPosition(first - base),
                                clampPosition(last - base),
                                base,
                                offsets,
                                count);
            }
        }
        return count;
    }

    private static int clampPosition(long position) {
        return Math.clamp(position, 0, BitmapChunk.BITS - 1);
    }
}
