package dev.aerie.redis.api.value;

import dev.aerie.redis.api.bytes.ByteSource;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.bytes.BytesView;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;

/**
 * A buffer for 65,536 consecutive bits of a {@link BitSequence}, with bitwise operations.
 *
 * <p>A sparse chunk is a sorted list of positions, and its loops have no data-dependent branches. A
 * dense one is 8 KB that fit the L1 cache, and the JIT vectorizes the loops over its leading words.
 */
public final class BitmapChunk {
    public static final int BYTES = 8 * 1024;
    public static final int BITS = BYTES * Byte.SIZE;

    private static final int WORDS = BYTES / Long.BYTES;
    private static final int MAX_POSITIONS = 8 * 1024;

    /** So many positions are extracted from a word at once, whether it has them or not. */
    private static final int EXTRACTED_POSITIONS = 8;

    /** For operations to which the order of the bits does not matter. */
    private static final VarHandle NATIVE_WORDS =
            MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.nativeOrder());

    private static final VarHandle ORDERED_WORDS =
            MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);

    private final byte[] bytes = new byte[BYTES];
    private final BytesView view = new BytesView();
    private char[] positions = new char[MAX_POSITIONS];
    private char[] mergedPositions = new char[MAX_POSITIONS];

    /** It is 0 in a dense chunk. */
    private int positionCount;

    /** The number of leading words that may be non-zero. It is 0 in a sparse chunk. */
    private int denseWords;

    public BitmapChunk() {}

    public void clear() {
        load(Bytes.EMPTY, 0, 0);
    }

    /** Replaces the content with {@code count} bytes of {@code source} from offset {@code from}. */
    public void load(ByteSource source, int from, int count) {
        if (count < denseWords * Long.BYTES) {
            Arrays.fill(bytes, count, denseWords * Long.BYTES, (byte) 0);
        }
        if (count > 0) {
            source.copyTo(from, bytes, 0, count);
        }
        denseWords = Math.ceilDiv(count, Long.BYTES);
        positionCount = 0;
    }

    /** Replaces the content with up to 8,192 positions, which must be strictly ascending. */
    public void loadPositions(char[] source, int count) {
        clear();
        System.arraycopy(source, 0, positions, 0, count);
        positionCount = count;
    }

    /** Returns a view of the first {@code byteCount} bytes. */
    public Bytes getContent(int byteCount) {
        makeDense(0);
        return view.wrap(bytes, 0, byteCount);
    }

    /** Sets the bits from position {@code from} up to {@code to}, which must be higher. */
    public void setRange(int from, int to) {
        int first = from >>> 6;
        int last = (to - 1) >>> 6;
        makeDense(last + 1);
        long firstMask = -1L >>> from;
        long lastMask = -1L << -to;
        if (first < last) {
            setOrderedWord(first, getOrderedWord(first) | firstMask);
            Arrays.fill(bytes, (first + 1) * Long.BYTES, last * Long.BYTES, (byte) -1);
        }
        setOrderedWord(
                last, getOrderedWord(last) | (first < last ? lastMask : firstMask & lastMask));
    }

    /** Clears all but the first {@code byteCount} bytes, which may be more than there are. */
    public void truncate(long byteCount) {
        while (positionCount > 0 && positions[positionCount - 1] / Byte.SIZE >= byteCount) {
            positionCount--;
        }
        if (byteCount < (long) denseWords * Long.BYTES) {
            Arrays.fill(bytes, (int) byteCount, denseWords * Long.BYTES, (byte) 0);
        }
    }

    /** Inverts the first {@code byteCount} bytes, after which no bit may be set. */
    public void not(int byteCount) {
        int wordCount = Math.ceilDiv(byteCount, Long.BYTES);
        makeDense(wordCount);
        for (int i = 0; i < wordCount; i++) {
            setWord(i, ~getWord(i));
        }
        truncate(byteCount);
    }

    public void and(BitmapChunk other) {
        if (denseWords == 0) {
            retainPositions(other, 1);
        } else if (other.denseWords == 0) {
            int count = filter(other.positions, other.positionCount, bytes, 1, mergedPositions);
            loadPositions(mergedPositions, count);
        } else {
            for (int i = 0, end = denseWords; i < end; i++) {
                setWord(i, getWord(i) & other.getWord(i));
            }
        }
    }

    public void andNot(BitmapChunk other) {
        if (denseWords == 0) {
            retainPositions(other, 0);
            return;
        }
        for (int i = 0, end = other.denseWords; i < end; i++) {
            setWord(i, getWord(i) & ~other.getWord(i));
        }
        applyPositions(other, -1, 0);
    }

    public void or(BitmapChunk other) {
        if (!tryMerge(other, 1)) {
            for (int i = 0, end = other.denseWords; i < end; i++) {
                setWord(i, getWord(i) | other.getWord(i));
            }
            applyPositions(other, -1, -1);
        }
    }

    public void xor(BitmapChunk other) {
        if (!tryMerge(other, 0)) {
            for (int i = 0, end = other.denseWords; i < end; i++) {
                setWord(i, getWord(i) ^ other.getWord(i));
            }
            applyPositions(other, 0, -1);
        }
    }

    /** Keeps the positions of this sparse chunk at which {@code other} has {@code bit}. */
    private void retainPositions(BitmapChunk other, int bit) {
        applyPositions(other, 0, -1); // borrows the unused bytes for a sparse operand
        positionCount =
                filter(
                        positions,
                        positionCount,
                        other.denseWords == 0 ? bytes : other.bytes,
                        bit,
                        positions);
        for (int i = 0; i < other.positionCount; i++) {
            bytes[other.positions[i] >>> 3] = 0;
        }
    }

    /** Copies the positions at which {@code bitset} has {@code bit}, and returns their number. */
    private static int filter(
            char[] source, int sourceCount, byte[] bitset, int bit, char[] target) {
        int count = 0;
        for (int i = 0; i < sourceCount; i++) {
            char position = source[i];
            target[count] = position;
            count += (bitset[position >>> 3] >> (~position & 7) ^ ~bit) & 1;
        }
        return count;
    }

    /**
     * Clears and then flips the bytes' bits at the positions of {@code source}, as the masks say.
     */
    private void applyPositions(BitmapChunk source, int clearMask, int flipMask) {
        char[] applied = source.positions;
        for (int i = 0, end = source.positionCount; i < end; i++) {
            int index = applied[i] >>> 3;
            int mask = 0x80 >>> (applied[i] & 7);
            bytes[index] = (byte) ((bytes[index] & ~(mask & clearMask)) ^ (mask & flipMask));
        }
    }

    /**
     * Merges two sparse chunks, keeping {@code commonCopies} of a position that both have. If they
     * are not sparse or too long, it makes this one dense enough for both, and returns false.
     */
    private boolean tryMerge(BitmapChunk other, int commonCopies) {
        int leftCount = positionCount;
        int rightCount = other.positionCount;
        if (denseWords != 0 || other.denseWords != 0 || leftCount + rightCount > MAX_POSITIONS) {
            makeDense(other.getWordLimit());
            return false;
        }
        char[] left = positions;
        char[] right = other.positions;
        char[] merged = mergedPositions;
        int i = 0;
        int j = 0;
        int count = 0;
        int end = leftCount + rightCount;
        int tail = end;
        // Each step waits for the one before, so a second merge runs down from the ends meanwhile.
        while (i < leftCount && j < rightCount) {
            int difference = left[i] - right[j];
            merged[count] = (char) (right[j] + (difference & (difference >> 31)));
            count += ((difference | -difference) >>> 31) | commonCopies;
            i += (difference - 1) >>> 31;
            j += ~difference >>> 31;
            if (i < leftCount && j < rightCount) {
                difference = left[leftCount - 1] - right[rightCount - 1];
                merged[tail - 1] = (char) (left[leftCount - 1] - (difference & (difference >> 31)));
                tail -= ((difference | -difference) >>> 31) | commonCopies;
                leftCount -= ~difference >>> 31;
                rightCount -= (difference - 1) >>> 31;
            }
        }
        System.arraycopy(left, i, merged, count, leftCount - i);
        System.arraycopy(right, j, merged, count, rightCount - j); // at most one list has a rest
        count += leftCount - i + rightCount - j;
        System.arraycopy(merged, tail, merged, count, end - tail);
        positionCount = count + end - tail;
        positions = merged;
        mergedPositions = left;
        return true;
    }

    public int countOnes() {
        int ones = positionCount;
        for (int i = 0, end = denseWords; i < end; i++) {
            ones += Long.bitCount(getWord(i));
        }
        return ones;
    }

    /**
     * Writes the positions of all set bits to {@code target} in order, and returns their number.
     */
    public int copyPositions(char[] target) {
        int count = positionCount;
        System.arraycopy(positions, 0, target, 0, count);
        for (int i = 0, end = denseWords; i < end; i++) {
            count = copyWordPositions(i, getOrderedWord(i), target, count);
        }
        return count;
    }

    /**
     * As {@link #copyPositions}, for the bits that differ from their predecessors. A 0 precedes the
     * first bit.
     */
    public int copyTransitions(char[] target) {
        makeDense(0);
        int count = 0;
        long previous = 0;
        for (int i = 0; i < WORDS; i++) {
            long word = getOrderedWord(i);
            count = copyWordPositions(i, getTransitions(previous, word), target, count);
            previous = word;
        }
        return count;
    }

    private static int copyWordPositions(int index, long orderedWord, char[] target, int start) {
        long word = Long.reverse(orderedWord);
        int next = start;
        if (word != 0 && start + EXTRACTED_POSITIONS <= target.length) {
            for (int i = 0; i < EXTRACTED_POSITIONS; i++, word &= word - 1) {
                target[start + i] = (char) (index * Long.SIZE + Long.numberOfTrailingZeros(word));
            }
            next += Math.min(Long.bitCount(orderedWord), EXTRACTED_POSITIONS);
        }
        for (; word != 0; word &= word - 1) {
            target[next++] = (char) (index * Long.SIZE + Long.numberOfTrailingZeros(word));
        }
        return next;
    }

    /** Counts the bits that differ from their predecessors, but may stop above {@code limit}. */
    public int countTransitions(int limit) {
        makeDense(0);
        int count = 0;
        long previous = 0;
        for (int i = 0; i < WORDS && count <= limit; i++) {
            long word = getOrderedWord(i);
            count += Long.bitCount(getTransitions(previous, word));
            previous = word;
        }
        return count;
    }

    private static long getTransitions(long previousWord, long word) {
        return word ^ (word >>> 1 | previousWord << (Long.SIZE - 1));
    }

    private void makeDense(int minWordCount) {
        denseWords = Math.max(getWordLimit(), minWordCount);
        applyPositions(this, 0, -1);
        positionCount = 0;
    }

    /** Returns a number of leading words that includes every set bit. */
    private int getWordLimit() {
        return positionCount == 0 ? denseWords : positions[positionCount - 1] / Long.SIZE + 1;
    }

    private long getWord(int index) {
        return (long) NATIVE_WORDS.get(bytes, index * Long.BYTES);
    }

    private void setWord(int index, long word) {
        NATIVE_WORDS.set(bytes, index * Long.BYTES, word);
    }

    private long getOrderedWord(int index) {
        return (long) ORDERED_WORDS.get(bytes, index * Long.BYTES);
    }

    private void setOrderedWord(int index, long word) {
        ORDERED_WORDS.set(bytes, index * Long.BYTES, word);
    }
}
