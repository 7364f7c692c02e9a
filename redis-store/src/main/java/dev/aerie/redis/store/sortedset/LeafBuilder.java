package dev.aerie.redis.store.sortedset;

import static dev.aerie.redis.store.sortedset.LeafLayout.BLOCK_BYTES;
import static dev.aerie.redis.store.sortedset.LeafLayout.CAPACITY;
import static dev.aerie.redis.store.sortedset.LeafLayout.COUNT;
import static dev.aerie.redis.store.sortedset.LeafLayout.EXTERNAL;
import static dev.aerie.redis.store.sortedset.LeafLayout.LENGTHS;
import static dev.aerie.redis.store.sortedset.LeafLayout.MAX_INLINE_BYTES;
import static dev.aerie.redis.store.sortedset.LeafLayout.PREFIX;
import static dev.aerie.redis.store.sortedset.LeafLayout.PREFIX_BYTES;
import static dev.aerie.redis.store.sortedset.LeafLayout.RECORD_BYTES;
import static dev.aerie.redis.store.sortedset.LeafLayout.SCORE_BASE;
import static dev.aerie.redis.store.sortedset.LeafLayout.SCORE_BYTES;
import static dev.aerie.redis.store.sortedset.LeafLayout.TAGS;

import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.store.memory.Allocator;
import dev.aerie.redis.store.memory.Memory;
import java.util.Arrays;

/**
 * Collects entries on the heap, and encodes them as a new leaf with the longest prefix and the
 * narrowest scores.
 */
final class LeafBuilder {
    private final Memory memory;
    private final Allocator allocator;
    private final LeafLayout leaves;
    private final double[] scores = new double[CAPACITY];
    private final byte[] tags = new byte[CAPACITY];

    /**
     * Whole inline members and external records, each in a cell of {@link
     * LeafLayout#MAX_INLINE_BYTES}.
     */
    private final byte[] cells = new byte[CAPACITY * MAX_INLINE_BYTES];

    private final int[] lengthBytes = new int[CAPACITY];
    private int count;

    LeafBuilder(Allocator allocator, LeafLayout leaves) {
        this.memory = leaves.memory;
        this.allocator = allocator;
        this.leaves = leaves;
    }

    /** Appends the entries of {@code leaf} from slot {@code from} up to {@code to}. */
    LeafBuilder append(long leaf, int from, int to) {
        for (int slot = from; slot < to; slot++, count++) {
            int lengthByte = leaves.getLengthByte(leaf, slot);
            int prefixBytes = lengthByte >= EXTERNAL ? 0 : leaves.getPrefixBytes(leaf);
            int cell = count * MAX_INLINE_BYTES;
            memory.read(leaf + PREFIX, cells, cell, prefixBytes);
            memory.read(
                    leaves.getRecordAddress(leaf, slot),
                    cells,
                    cell + prefixBytes,
                    lengthByte & ~EXTERNAL);
            scores[count] = leaves.getScore(leaf, slot);
            tags[count] = (byte) leaves.getTag(leaf, slot);
            lengthBytes[count] = lengthByte + prefixBytes;
        }
        return this;
    }

    LeafBuilder append(LeafEntry entry) {
        Bytes content = entry.getContent();
        content.copyTo(0, cells, count * MAX_INLINE_BYTES, content.length());
        scores[count] = entry.getScore();
        tags[count] = (byte) entry.getTag();
        lengthBytes[count++] = content.length() | (entry.isExternal() ? EXTERNAL : 0);
        return this;
    }

    /** Returns a leaf of the appended entries, with no id, parent or mark yet, and starts over. */
    long build() {
        int entryCount = count;
        count = 0;
        int firstInline = 0;
        while (firstInline < entryCount && lengthBytes[firstInline] >= EXTERNAL) {
            firstInline++;
        }
        int prefixBytes = findPrefixBytes(firstInline, entryCount);
        long base = entryCount == 0 ? 0 : (long) scores[entryCount / 2];
        int scoreBytes = 1;
        int recordBytes = 0;
        for (int i = 0; i < entryCount; i++) {
            scoreBytes = Math.max(scoreBytes, LeafEditor.computeScoreBytes(scores[i], base));
            recordBytes += lengthBytes[i] - (lengthBytes[i] >= EXTERNAL ? EXTERNAL : prefixBytes);
        }
        int blockBytes =
                LeafEditor.computeBlockBytes(
                        PREFIX + prefixBytes + entryCount * scoreBytes + recordBytes);
        long leaf = allocator.allocate(blockBytes);
        memory.putLong(leaf + SCORE_BASE, base);
        memory.putShort(leaf + BLOCK_BYTES, blockBytes);
        memory.putShort(leaf + RECORD_BYTES, recordBytes);
        memory.putByte(leaf + COUNT, entryCount);
        memory.putByte(leaf + SCORE_BYTES, scoreBytes);
        memory.putByte(leaf + PREFIX_BYTES, prefixBytes);
        memory.write(leaf + TAGS, tags, 0, CAPACITY);
        memory.write(leaf + PREFIX, cells, firstInline * MAX_INLINE_BYTES, prefixBytes);
        long record = leaf + blockBytes;
        for (int i = 0; i < entryCount; i++) {
            int skippedBytes = lengthBytes[i] >= EXTERNAL ? 0 : prefixBytes;
            int length = (lengthBytes[i] & ~EXTERNAL) - skippedBytes;
            record -= length;
            memory.write(record, cells, i * MAX_INLINE_BYTES + skippedBytes, length);
            memory.putByte(leaf + LENGTHS + i, lengthBytes[i] - skippedBytes);
            LeafEditor.writeScore(leaves, leaf, i, scores[i]);
        }
        return leaf;
    }

    private int findPrefixBytes(int firstInline, int entryCount) {
        int prefixBytes = firstInline == entryCount ? 0 : lengthBytes[firstInline];
        int first = firstInline * MAX_INLINE_BYTES;
        for (int i = firstInline + 1; i < entryCount && prefixBytes > 0; i++) {
            if (lengthBytes[i] < EXTERNAL) {
                int cell = i * MAX_INLINE_BYTES;
                int mismatch =
                        Arrays.mismatch(
                                cells,
                                first,
                                first + prefixBytes,
                                cells,
                                cell,
                                cell + lengthBytes[i]);
                prefixBytes = mismatch < 0 ? prefixBytes : mismatch;
            }
        }
        return prefixBytes;
    }
}
