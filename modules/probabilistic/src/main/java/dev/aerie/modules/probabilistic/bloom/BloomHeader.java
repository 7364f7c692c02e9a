package dev.aerie.modules.probabilistic.bloom;

import dev.aerie.modules.probabilistic.common.Loaders;
import dev.aerie.redis.api.Db;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.type.Blocks;
import dev.aerie.redis.api.value.BlockValue;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;

/**
 * The first chunk of BF.SCANDUMP: a whole filter but for its bits, packed and little-endian.
 *
 * <pre>
 * items (8) | sub-filters (4) | options (4) | expansion (4), and for each sub-filter:
 * bytes (8) | bits (8) | items (8) | error rate (8) | bits per item (8) | hashes (4) |
 * capacity (8) | log2 of the bits (1)
 * </pre>
 */
record BloomHeader(int options, long expansion, List<SubFilter> filters) {
    private static final int FIXED_BYTES = 20;
    private static final int FILTER_BYTES = 53;

    static BloomHeader read(BloomFilter filter, Blocks blocks) {
        return new BloomHeader(
                BloomFilter.getOptions(blocks),
                BloomFilter.getExpansion(blocks),
                filter.getSubFilters(blocks));
    }

    /** Throws {@link IllegalArgumentException} if {@code chunk} is invalid. */
    static BloomHeader decode(Bytes chunk) {
        Loaders.check(chunk.length() >= FIXED_BYTES, "header length");
        ByteBuffer in =
                ByteBuffer.wrap(chunk.array(), chunk.offset(), chunk.length())
                        .order(ByteOrder.LITTLE_ENDIAN);
        long remainingItemCount = in.getLong();
        int filterCount = in.getInt();
        int options = in.getInt();
        long expansion = Integer.toUnsignedLong(in.getInt());
        BloomCodec.validateHeader(remainingItemCount, filterCount, options, expansion);
        Loaders.check(in.remaining() == filterCount * FILTER_BYTES, "header length");
        var filters = new ArrayList<SubFilter>();
        while (in.hasRemaining()) {
            SubFilter filter = decodeFilter(in);
            remainingItemCount -=
                    Loaders.checkRange(filter.itemCount(), 0, remainingItemCount, "item count");
            filters.add(filter);
        }
        Loaders.check(remainingItemCount == 0, "item count");
        return new BloomHeader(options, expansion, filters);
    }

    private static SubFilter decodeFilter(ByteBuffer in) {
        long byteCount = in.getLong();
        Loaders.check(in.getLong() == byteCount * Byte.SIZE, "bit count");
        long itemCount = in.getLong();
        double errorRate = in.getDouble();
        double bitsPerItem = in.getDouble();
        int hashCount = in.getInt();
        return new SubFilter(
                        byteCount,
                        in.getLong(),
                        itemCount,
                        errorRate,
                        bitsPerItem,
                        hashCount,
                        in.get())
                .validate();
    }

    Bytes encode() {
        ByteBuffer out =
                ByteBuffer.allocate(FIXED_BYTES + filters.size() * FILTER_BYTES)
                        .order(ByteOrder.LITTLE_ENDIAN);
        out.putLong(0).putInt(filters.size()).putInt(options).putInt((int) expansion);
        long itemCount = 0;
        for (SubFilter filter : filters) {
            itemCount += filter.itemCount();
            out.putLong(filter.byteCount())
                    .putLong(filter.getBitCount())
                    .putLong(filter.itemCount())
                    .putDouble(filter.errorRate())
                    .putDouble(filter.bitsPerItem())
                    .putInt(filter.hashCount())
                    .putLong(filter.capacity())
                    .put((byte) filter.log2BitCount());
        }
        return Bytes.of(out.putLong(0, itemCount).array());
    }

    /** Makes {@code value} the filter that this header describes, with no bit set. */
    void create(BloomFilter filter, Db db, BlockValue value) {
        long byteCount = 0;
        for (SubFilter subFilter : filters) {
            byteCount += subFilter.byteCount();
        }
        db.reserveMemory(byteCount);
        value.create(BloomFilter.HEADER_END);
        BloomFilter.initialize(value, options, expansion);
        for (SubFilter subFilter : filters) {
            filter.append(value, subFilter);
        }
    }
}
