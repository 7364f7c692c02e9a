package dev.aerie.redis.persistence.rdb;

import dev.aerie.redis.api.Errors;
import dev.aerie.redis.api.bytes.ByteSource;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.store.spi.AllocationBudget;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;

/**
 * A byte sequence stored in chunks, so that appending never reallocates and is charged per chunk.
 */
final class ChunkedBytes implements ByteSource {
    private final AllocationBudget budget;
    private final NavigableMap<Integer, Bytes> chunksByOffset = new TreeMap<>();
    private int length;

    ChunkedBytes(AllocationBudget budget) {
        this.budget = budget;
    }

    /** Appends a copy of {@code chunk}. */
    void append(Bytes chunk) {
        if (chunk.length() > Integer.MAX_VALUE - length) {
            throw Errors.of("the serialized value exceeds 2 GB");
        }
        budget.reserve(chunk.length());
        chunksByOffset.put(length, chunk.copy());
        length += chunk.length();
    }

    @Override
    public int length() {
        return length;
    }

    @Override
    public void copyTo(int from, byte[] target, int targetOffset, int count) {
        Objects.checkFromIndexSize(from, count, length);
        for (int copied = 0; copied < count; ) {
            Map.Entry<Integer, Bytes> chunk =
                    Objects.requireNonNull(chunksByOffset.floorEntry(from + copied));
            int chunkOffset = from + copied - chunk.getKey();
            int partLength = Math.min(count - copied, chunk.getValue().length() - chunkOffset);
            chunk.getValue().copyTo(chunkOffset, target, targetOffset + copied, partLength);
            copied += partLength;
        }
    }
}
