package dev.aerie.modules.timeseries.storage;

import dev.aerie.redis.api.type.Blocks;
import dev.aerie.redis.api.type.MutableBlocks;

/**
 * The root block of a series. The last chunk is part of it, so that a short series lies in its
 * key's record, and appending to a long one touches one block.
 *
 * <pre>
 * root: header (60) | last chunk, with free capacity | rules | source key | labels
 * </pre>
 */
public final class Series {
    /** The limit of each {@link Section}, which keeps the root within the size of a block. */
    public static final int MAX_SECTION_BYTES = 2 << 20;

    /** The variable-length parts after the last chunk, in their order. */
    public enum Section {
        RULES(0),
        SOURCE_KEY(1),
        LABELS(2);

        private final int index;

        Section(int index) {
            this.index = index;
        }
    }

    private static final int ROOT = Blocks.ROOT;
    private static final int SAMPLE_COUNT = 0;
    private static final int RETENTION = 8;
    private static final int IGNORE_MAX_TIME_DIFF = 16;
    private static final int IGNORE_MAX_VALUE_DIFF = 24;
    private static final int CHUNK_SIZE = 32;
    private static final int DIRECTORY = 36;
    private static final int DIRECTORY_ENTRY_COUNT = 40;
    private static final int DUPLICATE_POLICY = 44;
    private static final int IS_UNCOMPRESSED = 45;
    private static final int SECTION_OFFSETS = 48;
    private static final int SECTION_COUNT = 3;
    static final int TAIL_CHUNK = SECTION_OFFSETS + SECTION_COUNT * Integer.BYTES;

    /** The size of the root of a series without samples, rules and labels. */
    public static final int EMPTY_BYTES = TAIL_CHUNK + Chunks.getUsedBytes(0);

    private Series() {}

    /** Makes a zero-filled root of {@link #EMPTY_BYTES} an empty series. */
    public static void initialize(MutableBlocks series, SeriesOptions options) {
        setOptions(series, options);
        shiftSections(series, 0, EMPTY_BYTES);
        var state = new GorillaState();
        state.reset(0, 0, 0);
        state.store(series, ROOT, TAIL_CHUNK);
        Chunks.setNominalSize(series, ROOT, options.chunkSize());
    }

    public static SeriesOptions getOptions(Blocks series) {
        return new SeriesOptions(
                getRetention(series),
                getChunkSize(series),
                isUncompressed(series),
                getDuplicatePolicy(series),
                series.getLong(ROOT, IGNORE_MAX_TIME_DIFF),
                series.getDouble(ROOT, IGNORE_MAX_VALUE_DIFF));
    }

    public static void setOptions(MutableBlocks series, SeriesOptions options) {
        series.putLong(ROOT, RETENTION, options.retentionMillis());
        series.putInt(ROOT, CHUNK_SIZE, options.chunkSize());
        series.putByte(ROOT, IS_UNCOMPRESSED, (byte) (options.isUncompressed() ? 1 : 0));
        series.putByte(ROOT, DUPLICATE_POLICY, (byte) options.duplicatePolicy().getCode());
        series.putLong(ROOT, IGNORE_MAX_TIME_DIFF, options.ignoreMaxTimeDiff());
        series.putDouble(ROOT, IGNORE_MAX_VALUE_DIFF, options.ignoreMaxValueDiff());
    }

    private static long getRetention(Blocks series) {
        return series.getLong(ROOT, RETENTION);
    }

    /** Returns the lowest timestamp within the retention period. Older samples are invisible. */
    public static long getRetentionStart(Blocks series) {
        long retention = getRetention(series);
        return retention == 0 ? 0 : Math.max(getLastTimestamp(series) - retention, 0);
    }

    static int getChunkSize(Blocks series) {
        return series.getInt(ROOT, CHUNK_SIZE);
    }

    static boolean isUncompressed(Blocks series) {
        return series.getByte(ROOT, IS_UNCOMPRESSED) != 0;
    }

    public static DuplicatePolicy getDuplicatePolicy(Blocks series) {
        return DuplicatePolicy.fromCode(series.getByte(ROOT, DUPLICATE_POLICY));
    }

    /** Returns whether a sample is within both limits of IGNORE from the last sample. */
    public static boolean isNearLastSample(Blocks series, long timestamp, double value) {
        long elapsedMillis = timestamp - getLastTimestamp(series);
        return elapsedMillis >= 0
                && elapsedMillis <= series.getLong(ROOT, IGNORE_MAX_TIME_DIFF)
                && Math.abs(value - getLastValue(series))
                        <= series.getDouble(ROOT, IGNORE_MAX_VALUE_DIFF)
                && getSampleCount(series) > 0;
    }

    /** Returns the number of stored samples, including those before the retention period. */
    public static long getSampleCount(Blocks series) {
        return series.getLong(ROOT, SAMPLE_COUNT);
    }

    static void addToSampleCount(MutableBlocks series, long change) {
        series.putLong(ROOT, SAMPLE_COUNT, getSampleCount(series) + change);
    }

    /** Returns the timestamp of the last sample, or 0 if there is none. */
    public static long getLastTimestamp(Blocks series) {
        return series.getLong(ROOT, TAIL_CHUNK + GorillaState.TIMESTAMP);
    }

    /** Returns the value of the last sample, or 0 if there is none. */
    public static double getLastValue(Blocks series) {
        return series.getDouble(ROOT, TAIL_CHUNK + GorillaState.VALUE);
    }

    /** Returns whether {@code timestamp} is later than every sample. */
    public static boolean isAfterLastSample(Blocks series, long timestamp) {
        return timestamp > getLastTimestamp(series) || getSampleCount(series) == 0;
    }

    public static int getChunkCount(Blocks series) {
        return series.getInt(ROOT, DIRECTORY_ENTRY_COUNT) + 1;
    }

    static void addToChunkCount(MutableBlocks series, int change) {
        series.putInt(
                ROOT, DIRECTORY_ENTRY_COUNT, series.getInt(ROOT, DIRECTORY_ENTRY_COUNT) + change);
    }

    /** Returns the block of the {@link ChunkDirectory}, or the root if there is only one chunk. */
    static int getDirectory(Blocks series) {
        return series.getInt(ROOT, DIRECTORY);
    }

    static void setDirectory(MutableBlocks series, int block) {
        series.putInt(ROOT, DIRECTORY, block);
    }

    static int getTailCapacity(Blocks series) {
        return getOffset(series, Section.RULES) - TAIL_CHUNK;
    }

    static void setTailCapacity(MutableBlocks series, int capacity) {
        int oldCapacity = getTailCapacity(series);
        int keptBytes = Math.min(oldCapacity, capacity);
        splice(series, ROOT, TAIL_CHUNK + keptBytes, oldCapacity - keptBytes, capacity - keptBytes);
        shiftSections(series, 0, capacity - oldCapacity);
    }

    /** Returns the offset of {@code section} in the root. It changes as the last chunk grows. */
    public static int getOffset(Blocks series, Section section) {
        return series.getInt(ROOT, SECTION_OFFSETS + section.index * Integer.BYTES);
    }

    public static int getLength(Blocks series, Section section) {
        int end =
                section == Section.LABELS
                        ? series.getSize(ROOT)
                        : series.getInt(
                                ROOT, SECTION_OFFSETS + (section.index + 1) * Integer.BYTES);
        return end - getOffset(series, section);
    }

    /**
     * Replaces {@code removedBytes} at {@code position} within {@code section} by {@code
     * insertedBytes} uninitialized ones, and returns their offset in the root.
     */
    public static int spliceSection(
            MutableBlocks series,
            Section section,
            int position,
            int removedBytes,
            int insertedBytes) {
        if (insertedBytes > MAX_SECTION_BYTES - getLength(series, section) + removedBytes) {
            throw new IllegalArgumentException(
                    "The section %s of a series would exceed %d bytes"
                            .formatted(section, MAX_SECTION_BYTES));
        }
        int offset = getOffset(series, section) + position;
        splice(series, ROOT, offset, removedBytes, insertedBytes);
        shiftSections(series, section.index + 1, insertedBytes - removedBytes);
        return offset;
    }

    private static void shiftSections(MutableBlocks series, int firstIndex, int distance) {
        for (int index = firstIndex; index < SECTION_COUNT; index++) {
            int field = SECTION_OFFSETS + index * Integer.BYTES;
            series.putInt(ROOT, field, series.getInt(ROOT, field) + distance);
        }
    }

    /** Replaces {@code removedBytes} of any block by {@code insertedBytes} uninitialized ones. */
    static void splice(
            MutableBlocks series, int block, int offset, int removedBytes, int insertedBytes) {
        int suffixBytes = series.getSize(block) - offset - removedBytes;
        int newSize = offset + insertedBytes + suffixBytes;
        if (insertedBytes > removedBytes) {
            series.resize(block, newSize);
        }
        series.copy(block, offset + removedBytes, block, offset + insertedBytes, suffixBytes);
        series.resize(block, newSize);
    }
}
