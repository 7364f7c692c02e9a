package dev.aerie.modules.timeseries.rules;

import dev.aerie.modules.timeseries.aggregation.Accumulator;
import dev.aerie.modules.timeseries.aggregation.AccumulatorPool;
import dev.aerie.modules.timeseries.aggregation.Aggregation;
import dev.aerie.modules.timeseries.aggregation.Buckets;
import dev.aerie.modules.timeseries.storage.Series;
import dev.aerie.modules.timeseries.storage.Series.Section;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.bytes.BytesBuilder;
import dev.aerie.redis.api.type.Blocks;
import dev.aerie.redis.api.type.MutableBlocks;

/**
 * A reusable cursor over the compaction rules of a source series, which holds the state of the
 * current one.
 *
 * <pre>
 * rule: key length (4) | aggregation (1) | has samples (1) | bucket duration (8) | alignment (8) |
 *       open bucket (8) | accumulator fields (8 each) | destination key
 * </pre>
 */
public final class Rule {
    /** The open bucket of a rule that has seen no sample. */
    public static final long NO_BUCKET = -1;

    private static final int ROOT = Blocks.ROOT;
    private static final int AGGREGATION = 4;
    private static final int HAS_SAMPLES = 5;
    private static final int DURATION = 6;
    private static final int ALIGNMENT = 14;
    private static final int OPEN_BUCKET = 22;
    private static final int FIELDS = 30;

    private final AccumulatorPool accumulators = new AccumulatorPool();
    private final long[] fields = new long[Aggregation.MAX_FIELD_COUNT];
    private final BytesBuilder destinationKey = new BytesBuilder();

    // The current rule's range within its section.
    private int position;
    private int length;

    private Aggregation aggregation = Aggregation.SUM;
    private long duration;
    private long alignment;
    private long openBucket;

    public static boolean hasRules(Blocks source) {
        return Series.getLength(source, Section.RULES) > 0;
    }

    /**
     * Returns whether {@code source} has the capacity for a rule with that key, or a longer key.
     */
    public static boolean canAdd(Blocks source, Bytes destinationKey) {
        return destinationKey.length()
                <= Series.MAX_SECTION_BYTES
                        - Series.getLength(source, Section.RULES)
                        - FIELDS
                        - Aggregation.MAX_FIELD_COUNT * Long.BYTES;
    }

    /** Appends a rule without an open bucket to {@code source}, and makes it the current one. */
    public void add(
            MutableBlocks source,
            Bytes key,
            Aggregation newAggregation,
            long bucketDuration,
            long bucketAlignment) {
        int keyOffset = FIELDS + newAggregation.getFieldCount() * Long.BYTES;
        int end = Series.getLength(source, Section.RULES);
        int offset = Series.spliceSection(source, Section.RULES, end, 0, keyOffset + key.length());
        source.putInt(ROOT, offset, key.length());
        source.putByte(ROOT, offset + AGGREGATION, (byte) newAggregation.getCode());
        source.putLong(ROOT, offset + DURATION, bucketDuration);
        source.putLong(ROOT, offset + ALIGNMENT, bucketAlignment);
        source.putBytes(ROOT, offset + keyOffset, key);
        position = end;
        length = 0;
        next(source);
        storeState(source, NO_BUCKET, getEmptyAccumulator());
    }

    /** Moves before the first rule. */
    public Rule rewind() {
        position = 0;
        length = 0;
        return this;
    }

    /** Moves to the next rule, or returns false if there is none. */
    public boolean next(Blocks source) {
        position += length;
        length = 0;
        if (position >= Series.getLength(source, Section.RULES)) {
            return false;
        }
        int offset = getOffset(source);
        aggregation = Aggregation.fromCode(source.getByte(ROOT, offset + AGGREGATION));
        duration = source.getLong(ROOT, offset + DURATION);
        alignment = source.getLong(ROOT, offset + ALIGNMENT);
        openBucket = source.getLong(ROOT, offset + OPEN_BUCKET);
        length = getKeyOffset() + source.getInt(ROOT, offset);
        return true;
    }

    /** Moves to the rule whose destination is {@code key}, or returns false if there is none. */
    public boolean find(Blocks source, Bytes key) {
        rewind();
        while (next(source)) {
            if (source.compare(
                            ROOT, getOffset(source) + getKeyOffset(), length - getKeyOffset(), key)
                    == 0) {
                return true;
            }
        }
        return false;
    }

    /** Removes the current rule. {@link #next} moves to the one that followed it. */
    public void remove(MutableBlocks source) {
        Series.spliceSection(source, Section.RULES, position, length, 0);
        length = 0;
    }

    private int getOffset(Blocks source) {
        return Series.getOffset(source, Section.RULES) + position;
    }

    private int getKeyOffset() {
        return FIELDS + aggregation.getFieldCount() * Long.BYTES;
    }

    /** Returns a view that is valid until the next call. */
    public Bytes getDestinationKey(Blocks source) {
        int keyLength = length - getKeyOffset();
        destinationKey.clear().extend(keyLength);
        source.getBytes(
                ROOT, getOffset(source) + getKeyOffset(), destinationKey.array(), 0, keyLength);
        return destinationKey;
    }

    void setDestinationKey(MutableBlocks source, Bytes key) {
        int offset =
                Series.spliceSection(
                        source,
                        Section.RULES,
                        position + getKeyOffset(),
                        length - getKeyOffset(),
                        key.length());
        source.putBytes(ROOT, offset, key);
        source.putInt(ROOT, getOffset(source), key.length());
        length = getKeyOffset() + key.length();
    }

    public Aggregation getAggregation() {
        return aggregation;
    }

    public long getDuration() {
        return duration;
    }

    public long getAlignment() {
        return alignment;
    }

    /** Returns the start of the bucket that is being accumulated, or {@link #NO_BUCKET}. */
    public long getOpenBucket() {
        return openBucket;
    }

    public long getBucketStart(long timestamp) {
        return Buckets.getStart(timestamp, duration, alignment);
    }

    public long getBucketLast(long timestamp) {
        return Buckets.getLast(timestamp, duration, alignment);
    }

    /** Returns this cursor's accumulator for the rule's aggregation, emptied. */
    public Accumulator getEmptyAccumulator() {
        Accumulator accumulator = accumulators.get(aggregation);
        accumulator.reset(false);
        return accumulator;
    }

    /**
     * Returns this cursor's accumulator for the rule's aggregation, with the open bucket's state.
     */
    public Accumulator loadAccumulator(Blocks source) {
        int offset = getOffset(source);
        for (int i = 0; i < aggregation.getFieldCount(); i++) {
            fields[i] = source.getLong(ROOT, offset + FIELDS + i * Long.BYTES);
        }
        Accumulator accumulator = accumulators.get(aggregation);
        accumulator.restore(fields, source.getByte(ROOT, offset + HAS_SAMPLES) != 0);
        return accumulator;
    }

    public void storeState(MutableBlocks source, long bucketStart, Accumulator accumulator) {
        int offset = getOffset(source);
        openBucket = bucketStart;
        source.putLong(ROOT, offset + OPEN_BUCKET, bucketStart);
        source.putByte(ROOT, offset + HAS_SAMPLES, (byte) (accumulator.hasSamples() ? 1 : 0));
        accumulator.saveFields(fields);
        for (int i = 0; i < aggregation.getFieldCount(); i++) {
            source.putLong(ROOT, offset + FIELDS + i * Long.BYTES, fields[i]);
        }
    }
}
