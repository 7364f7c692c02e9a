package dev.aerie.modules.probabilistic.bloom;

import static dev.aerie.redis.api.type.Blocks.ROOT;

import dev.aerie.modules.probabilistic.common.Modulus;
import dev.aerie.modules.probabilistic.common.Murmur2;
import dev.aerie.modules.probabilistic.common.PagedArray;
import dev.aerie.modules.probabilistic.common.SubFilterChain;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.type.Blocks;
import dev.aerie.redis.api.type.MemberLocator;
import dev.aerie.redis.api.type.MutableBlocks;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The operations of a scalable Bloom filter (Almeida et al., 2007). When the last sub-filter is
 * full, a larger one with half its error rate is appended. An item's bits are {@code (a + i * b)
 * mod bitCount}, for two hashes {@code a} and {@code b} (Kirsch and Mitzenmacher, 2006).
 *
 * <p>An instance holds only a cursor and the current item's hashes, and serves any value.
 */
final class BloomFilter implements MemberLocator {
    // The option bits of Redis's formats.
    static final int EXACT_SIZE = 1;
    static final int HASH_64 = 4;
    static final int NON_SCALING = 8;

    /** The result of {@link #add}. */
    enum AddResult {
        ADDED,
        PRESENT,
        FULL,
        TOO_LARGE
    }

    private static final int TOTAL_ITEM_COUNT = SubFilterChain.HEADER_START;
    private static final int OPTIONS = TOTAL_ITEM_COUNT + 8;
    private static final int EXPANSION = OPTIONS + 4;
    static final int HEADER_END = EXPANSION + 4;

    private static final int HASH_COUNT = 0;
    private static final int LOG2_BIT_COUNT = 4;
    private static final int CAPACITY = 8;
    private static final int ITEM_COUNT = 16;
    private static final int ERROR_RATE = 24;
    private static final int BITS_PER_ITEM = 32;
    private static final int FIELD_BYTES = 40;

    private static final int SEED_32 = 0x9747b28c;
    private static final double ERROR_TIGHTENING_RATIO = 0.5;

    /**
     * Half of the bits are set, so a miss seldom reads more than this many of an older sub-filter.
     */
    private static final int PREFETCHED_BITS_OF_OLDER_FILTER = 2;

    private final SubFilterChain chain = new SubFilterChain(HEADER_END, FIELD_BYTES);
    private final PagedArray bits = chain.getArray();
    private final Modulus bitCount = new Modulus();
    private long firstHash;
    private long hashStep;

    /**
     * Sizes the first sub-filter. The error rates of a scaling filter add up to {@code errorRate}.
     */
    static @Nullable SubFilter createFirstSubFilter(
            long capacity, double errorRate, boolean isScaling) {
        return SubFilter.create(
                (double) capacity,
                isScaling ? errorRate * ERROR_TIGHTENING_RATIO : errorRate,
                false);
    }

    /** Writes the header of a filter without sub-filters into an empty root. */
    static void initialize(MutableBlocks blocks, int options, long expansion) {
        blocks.resize(ROOT, HEADER_END);
        blocks.putInt(ROOT, OPTIONS, options);
        blocks.putInt(ROOT, EXPANSION, (int) expansion);
    }

    static long getItemCount(Blocks blocks) {
        return blocks.getLong(ROOT, TOTAL_ITEM_COUNT);
    }

    static int getOptions(Blocks blocks) {
        return blocks.getInt(ROOT, OPTIONS);
    }

    static long getExpansion(Blocks blocks) {
        return Integer.toUnsignedLong(blocks.getInt(ROOT, EXPANSION));
    }

    SubFilterChain getChain() {
        return chain;
    }

    /** Appends a sub-filter without set bits, and moves the cursor to it. */
    void append(MutableBlocks blocks, SubFilter filter) {
        chain.append(blocks, filter.byteCount());
        int block = chain.getBlock();
        int offset = chain.getFieldsOffset();
        blocks.putInt(block, offset + HASH_COUNT, filter.hashCount());
        blocks.putInt(block, offset + LOG2_BIT_COUNT, filter.log2BitCount());
        blocks.putLong(block, offset + CAPACITY, filter.capacity());
        blocks.putDouble(block, offset + ERROR_RATE, filter.errorRate());
        blocks.putDouble(block, offset + BITS_PER_ITEM, filter.bitsPerItem());
        addToItemCount(blocks, filter.itemCount());
    }

    /** Returns the sub-filter at the cursor. */
    SubFilter getCurrent(Blocks blocks) {
        int block = chain.getBlock();
        int offset = chain.getFieldsOffset();
        return new SubFilter(
                bits.length(),
                getLongField(blocks, CAPACITY),
                getLongField(blocks, ITEM_COUNT),
                blocks.getDouble(block, offset + ERROR_RATE),
                blocks.getDouble(block, offset + BITS_PER_ITEM),
                getIntField(blocks, HASH_COUNT),
                getIntField(blocks, LOG2_BIT_COUNT));
    }

    List<SubFilter> getSubFilters(Blocks blocks) {
        var filters = new ArrayList<SubFilter>();
        chain.moveToFirst(blocks);
        do {
            filters.add(getCurrent(blocks));
        } while (chain.moveToNext(blocks));
        return filters;
    }

    /** Counts items in the sub-filter at the cursor, and in the whole filter. */
    void addToItemCount(MutableBlocks blocks, long count) {
        blocks.putLong(
                chain.getBlock(),
                chain.getFieldsOffset() + ITEM_COUNT,
                getLongField(blocks, ITEM_COUNT) + count);
        blocks.putLong(ROOT, TOTAL_ITEM_COUNT, getItemCount(blocks) + count);
    }

    boolean contains(Blocks blocks, Bytes item) {
        hashItem(blocks, item);
        return containsHashedItem(blocks);
    }

    AddResult add(MutableBlocks blocks, Bytes item) {
        hashItem(blocks, item);
        if (containsHashedItem(blocks)) {
            return AddResult.PRESENT;
        }
        chain.moveToLast(blocks);
        if (getLongField(blocks, ITEM_COUNT) >= getLongField(blocks, CAPACITY)) {
            if ((getOptions(blocks) & NON_SCALING) != 0) {
                return AddResult.FULL;
            }
            if (!grow(blocks)) {
                return AddResult.TOO_LARGE;
            }
        }
        bitCount.set(getUsedBitCount(blocks));
        long hash = firstHash;
        for (int remaining = getIntField(blocks, HASH_COUNT);
                remaining != 0;
                remaining--, hash += hashStep) {
            long bit = bitCount.reduce(hash);
            bits.orByte(blocks, bit >>> 3, 1 << (bit & 7));
        }
        addToItemCount(blocks, 1);
        return AddResult.ADDED;
    }

    @Override
    public void locate(Blocks blocks, Bytes item, MemberLocator.Sink sink) {
        hashItem(blocks, item);
        chain.moveToLast(blocks);
        int count = getIntField(blocks, HASH_COUNT);
        do {
            bitCount.set(getUsedBitCount(blocks));
            for (long hash = firstHash; count != 0; count--, hash += hashStep) {
                bits.prefetch(blocks, bitCount.reduce(hash) >>> 3, sink);
            }
            count = PREFETCHED_BITS_OF_OLDER_FILTER;
        } while (!sink.isFull() && chain.moveToPrevious(blocks));
    }

    private boolean grow(MutableBlocks blocks) {
        SubFilter last = getCurrent(blocks);
        SubFilter next =
                SubFilter.create(
                        (double) last.capacity() * getExpansion(blocks),
                        last.errorRate() * ERROR_TIGHTENING_RATIO,
                        (getOptions(blocks) & EXACT_SIZE) == 0);
        if (next == null || SubFilterChain.getCount(blocks) >= BloomCodec.MAX_FILTER_COUNT) {
            return false;
        }
        append(blocks, next);
        return true;
    }

    private void hashItem(Blocks blocks, Bytes item) {
        if ((getOptions(blocks) & HASH_64) != 0) {
            firstHash = Murmur2.hash64(item, Murmur2.MULTIPLIER_64);
            hashStep = Murmur2.hash64(item, firstHash);
        } else {
            firstHash = Murmur2.hash32(item, SEED_32);
            hashStep = Murmur2.hash32(item, (int) firstHash);
        }
    }

    /** The last sub-filter has the most items, so it is searched first. */
    private boolean containsHashedItem(Blocks blocks) {
        chain.moveToLast(blocks);
        do {
            if (hasAllBits(blocks)) {
                return true;
            }
        } while (chain.moveToPrevious(blocks));
        return false;
    }

    private boolean hasAllBits(Blocks blocks) {
        bitCount.set(getUsedBitCount(blocks));
        long hash = firstHash;
        for (int remaining = getIntField(blocks, HASH_COUNT);
                remaining != 0;
                remaining--, hash += hashStep) {
            long bit = bitCount.reduce(hash);
            if ((bits.getByte(blocks, bit >>> 3) & (1 << (bit & 7))) == 0) {
                return false;
            }
        }
        return true;
    }

    private long getUsedBitCount(Blocks blocks) {
        int log2BitCount = getIntField(blocks, LOG2_BIT_COUNT);
        return log2BitCount == 0 ? bits.length() * Byte.SIZE : 1L << log2BitCount;
    }

    private int getIntField(Blocks blocks, int field) {
        return blocks.getInt(chain.getBlock(), chain.getFieldsOffset() + field);
    }

    private long getLongField(Blocks blocks, int field) {
        return blocks.getLong(chain.getBlock(), chain.getFieldsOffset() + field);
    }
}
