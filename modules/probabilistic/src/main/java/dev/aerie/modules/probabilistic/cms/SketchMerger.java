package dev.aerie.modules.probabilistic.cms;

import dev.aerie.modules.probabilistic.common.PagedArray;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.type.Blocks;
import dev.aerie.redis.api.type.MutableBlocks;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;

/** Computes the weighted sum of sketches that have equal dimensions, one page at a time. */
final class SketchMerger {
    /** A sketch and its factor. */
    record Source(Blocks blocks, long weight) {}

    private final CountMinSketch shape;
    private final List<Source> sources;
    private final ByteBuffer page;
    private final long[] sums;

    /** {@code shape} views any of the sketches. Their arrays all lie at the same offset. */
    SketchMerger(CountMinSketch shape, List<Source> sources) {
        this.shape = shape;
        this.sources = sources;
        page =
                ByteBuffer.allocate(shape.getCells().getBytesToPageEnd(0))
                        .order(ByteOrder.LITTLE_ENDIAN);
        sums = new long[page.capacity() / shape.getCellSize()];
    }

    /**
     * Stores the sum in {@code target}, which may be a source. Returns false, with no change, if a
     * counter would overflow or become negative.
     */
    boolean mergeInto(MutableBlocks target) {
        PagedArray cells = shape.getCells();
        long totalCount = 0;
        try {
            for (Source source : sources) {
                totalCount =
                        addProduct(
                                totalCount,
                                CountMinSketch.getTotalCount(source.blocks),
                                source.weight);
            }
            for (long position = 0; position < cells.length(); position += PagedArray.PAGE_BYTES) {
                sumPage(position);
            }
        } catch (ArithmeticException _) {
            return false;
        }
        if (totalCount < 0) {
            return false;
        }
        for (long position = 0; position < cells.length(); position += PagedArray.PAGE_BYTES) {
            int cellCount = sumPage(position);
            for (int i = 0; i < cellCount; i++) {
                putCell(i, sums[i]);
            }
            cells.write(
                    target,
                    position,
                    Bytes.of(page.array()).slice(0, cellCount * shape.getCellSize()));
        }
        CountMinSketch.setTotalCount(target, totalCount);
        return true;
    }

    /** Fills {@link #sums}, and returns their number. Throws if one does not fit a cell. */
    private int sumPage(long position) {
        PagedArray cells = shape.getCells();
        int byteCount = cells.getBytesToPageEnd(position);
        int cellCount = byteCount / shape.getCellSize();
        Arrays.fill(sums, 0);
        for (Source source : sources) {
            if (!cells.isUnwritten(source.blocks, position)) {
                cells.read(source.blocks, position, page.array(), 0, byteCount);
                for (int i = 0; i < cellCount; i++) {
                    sums[i] = addProduct(sums[i], getCell(i), source.weight);
                }
            }
        }
        long allBits = 0;
        for (long sum : sums) {
            allBits |= sum;
        }
        if ((allBits & ~shape.getMaxCount()) != 0) {
            throw new ArithmeticException("A sum does not fit a cell");
        }
        return cellCount;
    }

    private static long addProduct(long sum, long count, long weight) {
        return Math.addExact(sum, weight == 1 ? count : Math.multiplyExact(count, weight));
    }

    private long getCell(int index) {
        return switch (shape.getCellSize()) {
            case Byte.BYTES -> Byte.toUnsignedLong(page.get(index));
            case Short.BYTES -> page.getChar(index * Short.BYTES);
            case Integer.BYTES -> Integer.toUnsignedLong(page.getInt(index * Integer.BYTES));
            default -> page.getLong(index * Long.BYTES);
        };
    }

    private void putCell(int index, long count) {
        switch (shape.getCellSize()) {
            case Byte.BYTES -> page.put(index, (byte) count);
            case Short.BYTES -> page.putChar(index * Short.BYTES, (char) count);
            case Integer.BYTES -> page.putInt(index * Integer.BYTES, (int) count);
            default -> page.putLong(index * Long.BYTES, count);
        }
    }
}
