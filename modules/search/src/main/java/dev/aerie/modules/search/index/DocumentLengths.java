package dev.aerie.modules.search.index;

import dev.aerie.modules.search.storage.LongColumn;
import dev.aerie.modules.search.storage.MemoryCounter;
import java.util.Arrays;

/**
 * Each document's length and highest term frequency, both weighted. Scoring reads the length of
 * every match, so short lengths are also kept in one byte each, where a million fit a CPU cache.
 */
public final class DocumentLengths {
    private static final int PAGE_BITS = 16;
    private static final int PAGE_MASK = (1 << PAGE_BITS) - 1;
    private static final int MIN_PAGE_SIZE = 64;
    private static final int LONG_LENGTH = 0xff;
    private static final byte[] NO_LENGTHS = {};

    private final MemoryCounter memory;

    /** The highest frequency above the length. */
    private final LongColumn statistics;

    private byte[][] shortLengths = {};
    private long totalLength;

    DocumentLengths(MemoryCounter memory) {
        this.memory = memory;
        statistics = new LongColumn(memory);
    }

    /** Returns the number of words in {@code document}, each counted by its field's weight. */
    public int getLength(int document) {
        int pageIndex = document >>> PAGE_BITS;
        int slot = document & PAGE_MASK;
        if (pageIndex >= shortLengths.length || slot >= shortLengths[pageIndex].length) {
            return 0;
        }
        int length = shortLengths[pageIndex][slot] & 0xff;
        return length == LONG_LENGTH ? (int) statistics.get(document) : length;
    }

    /**
     * Sets {@code lengths} to those of the first {@code count} of some ascending, existing {@code
     * documents}.
     */
    public void readLengths(int[] documents, int count, double[] lengths) {
        for (int start = 0, end; start < count; start = end) {
            int pageIndex = documents[start] >>> PAGE_BITS;
            end = count;
            if (documents[end - 1] >>> PAGE_BITS != pageIndex) {
                end = Arrays.binarySearch(documents, start, count, (pageIndex + 1) << PAGE_BITS);
                end = end < 0 ? ~end : end;
            }
            byte[] page = pageIndex < shortLengths.length ? shortLengths[pageIndex] : NO_LENGTHS;
            for (int i = start; i < end; i++) {
                int slot = documents[i] & PAGE_MASK;
                int length = slot < page.length ? page[slot] & 0xff : 0;
                lengths[i] = length == LONG_LENGTH ? getLength(documents[i]) : length;
            }
        }
    }

    public int getMaxFrequency(int document) {
        return (int) (statistics.get(document) >>> Integer.SIZE);
    }

    /** Returns the sum of all documents' lengths. */
    public long getTotalLength() {
        return totalLength;
    }

    void set(int document, int length, int maxFrequency) {
        totalLength += length - getLength(document);
        statistics.set(document, ((long) maxFrequency << Integer.SIZE) | length);
        int pageIndex = document >>> PAGE_BITS;
        int slot = document & PAGE_MASK;
        if (pageIndex >= shortLengths.length) {
            int pageCount = shortLengths.length;
            shortLengths = Arrays.copyOf(shortLengths, pageIndex + 1);
            Arrays.fill(shortLengths, pageCount, pageIndex + 1, NO_LENGTHS);
        }
        byte[] page = shortLengths[pageIndex];
        if (slot >= page.length) {
            shortLengths[pageIndex] =
                    Arrays.copyOf(page, Math.max(MIN_PAGE_SIZE, Integer.highestOneBit(slot) * 2));
            memory.add(shortLengths[pageIndex].length - page.length);
        }
        shortLengths[pageIndex][slot] = (byte) Math.min(length, LONG_LENGTH);
    }
}
