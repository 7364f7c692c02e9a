package dev.aerie.modules.search.storage;

import java.util.Arrays;
import java.util.BitSet;

/** Allocates the lowest free id, so that the columns of the ids stay dense. */
public final class IdAllocator {
    /** The result of a search that finds no id. It is above every id. */
    public static final int END = Integer.MAX_VALUE;

    private static final int WORD_BITS = 6;

    /** The indexes of the words in which an id has been released, and that are not full. */
    private final BitSet wordsWithFreeIds = new BitSet();

    private long[] words = new long[1];
    private int limit;
    private int size;

    public int allocate() {
        int id;
        if (size < limit) {
            int wordIndex = wordsWithFreeIds.nextSetBit(0);
            id = (wordIndex << WORD_BITS) + Long.numberOfTrailingZeros(~words[wordIndex]);
        } else {
            id = limit++;
            if (id >>> WORD_BITS == words.length) {
                words = Arrays.copyOf(words, words.length * 2);
            }
        }
        words[id >>> WORD_BITS] |= 1L << id;
        if (words[id >>> WORD_BITS] == -1) {
            wordsWithFreeIds.clear(id >>> WORD_BITS);
        }
        size++;
        return id;
    }

    public void release(int id) {
        words[id >>> WORD_BITS] &= ~(1L << id);
        wordsWithFreeIds.set(id >>> WORD_BITS);
        size--;
    }

    public boolean contains(int id) {
        return id < limit && (words[id >>> WORD_BITS] & (1L << id)) != 0;
    }

    /** Returns the lowest id in use that is at least {@code from}, or {@link #END}. */
    public int findNext(int from) {
        long mask = -1L << from;
        for (int i = from >>> WORD_BITS; i < words.length; i++) {
            if ((words[i] & mask) != 0) {
                return (i << WORD_BITS) + Long.numberOfTrailingZeros(words[i] & mask);
            }
            mask = -1;
        }
        return END;
    }

    public int size() {
        return size;
    }

    /** Returns a bound above every id that has been in use. */
    public int getLimit() {
        return limit;
    }
}
