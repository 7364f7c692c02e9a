package dev.aerie.modules.timeseries.storage;

import dev.aerie.redis.api.type.Blocks;
import dev.aerie.redis.api.type.MutableBlocks;

/** Adds, updates and deletes samples. Chunks end, grow and split where Redis's do. */
public final class SampleEditor {
    private static final int TAIL = Blocks.ROOT;

    /**
     * An update splits a chunk whose nominal size exceeds the series' chunk size by this factor.
     */
    private static final double SPLIT_FACTOR = 1.2;

    /** The step by which an update raises the nominal size of a compressed chunk. */
    private static final int GROWTH_BYTES = 32;

    /** Bounds the pause after the retention period of a long series has been shortened. */
    private static final int MAX_TRIMMED_CHUNKS = 4096;

    private final ChunkReader reader = new ChunkReader();
    private final ChunkWriter writer = new ChunkWriter();
    private final SampleBuffer samples = new SampleBuffer();

    /** Adds a sample for which {@link Series#isAfterLastSample} holds. */
    public void append(MutableBlocks series, long timestamp, double value) {
        writer.open(series, TAIL);
        if (!writer.tryAppend(series, timestamp, value, getMaxTailBits(series))) {
            trimExpiredChunks(series);
            sealTail(series);
            Chunks.setNominalSize(series, TAIL, Series.getChunkSize(series));
            writer.openAtSegment(series, TAIL, 0);
            writer.tryAppend(series, timestamp, value, ChunkWriter.UNLIMITED);
        }
        writer.close(series);
        Series.addToSampleCount(series, 1);
    }

    private static int getMaxTailBits(Blocks series) {
        int nominalSize = Chunks.getNominalSize(series, TAIL);
        if (!Series.isUncompressed(series)) {
            return nominalSize * Byte.SIZE;
        }
        boolean isFull =
                Chunks.getSampleCount(series, TAIL)
                        >= nominalSize / Chunks.UNCOMPRESSED_SAMPLE_BYTES;
        return isFull ? 0 : ChunkWriter.UNLIMITED;
    }

    /** Copies the last chunk to a block of its own, so that a new chunk can overwrite it. */
    static void sealTail(MutableBlocks series) {
        int usedBytes = Chunks.getUsedBytes(Chunks.getBitCount(series, TAIL));
        int chunk = series.allocate(usedBytes);
        series.copy(TAIL, Series.TAIL_CHUNK, chunk, 0, usedBytes);
        ChunkDirectory.insert(series, chunk);
    }

    private static void trimExpiredChunks(MutableBlocks series) {
        long retentionStart = Series.getRetentionStart(series);
        for (int i = 0; i < MAX_TRIMMED_CHUNKS && retentionStart > 0; i++) {
            int chunk = ChunkDirectory.getFirst(series);
            if (chunk == TAIL || Chunks.getLastTimestamp(series, chunk) >= retentionStart) {
                return;
            }
            deleteChunk(series, chunk);
        }
    }

    private static void deleteChunk(MutableBlocks series, int chunk) {
        Series.addToSampleCount(series, -Chunks.getSampleCount(series, chunk));
        ChunkDirectory.remove(series, Chunks.getFirstTimestamp(series, chunk));
        series.free(chunk);
    }

    /** Adds or updates a sample, or returns false if {@code policy} rejects the update. */
    public boolean upsert(
            MutableBlocks series, long timestamp, double value, DuplicatePolicy policy) {
        if (Series.isAfterLastSample(series, timestamp)) {
            append(series, timestamp, value);
            return true;
        }
        int chunk = ChunkDirectory.find(series, timestamp);
        int segment = readSuffix(series, chunk, timestamp);
        int index = samples.findCeiling(timestamp);
        boolean isDuplicate = index < samples.end && samples.timestamps[index] == timestamp;
        if (isDuplicate && !policy.accepts(samples.values[index], value)) {
            return false;
        }
        if (Chunks.getNominalSize(series, chunk) > Series.getChunkSize(series) * SPLIT_FACTOR
                && Chunks.getSampleCount(series, chunk) > 1) {
            split(series, chunk);
            chunk = ChunkDirectory.find(series, timestamp);
            segment = readSuffix(series, chunk, timestamp);
            index = samples.findCeiling(timestamp);
        }
        if (isDuplicate) {
            samples.values[index] = policy.merge(samples.values[index], value);
        } else {
            samples.splice(index, 0, 1);
            samples.timestamps[index] = timestamp;
            samples.values[index] = value;
            Series.addToSampleCount(series, 1);
        }
        rewriteSuffix(series, chunk, segment);
        return true;
    }

    /**
     * Deletes the samples from {@code from} to {@code to}, both inclusive, and returns their
     * number.
     */
    public long delete(MutableBlocks series, long from, long to) {
        if (from > to || Series.isAfterLastSample(series, from)) {
            return 0;
        }
        long oldCount = Series.getSampleCount(series);
        int chunk = ChunkDirectory.find(series, from);
        while (chunk != Chunks.NONE && Chunks.getFirstTimestamp(series, chunk) <= to) {
            int nextChunk = ChunkDirectory.getNext(series, chunk);
            if (chunk != TAIL
                    && Chunks.getFirstTimestamp(series, chunk) >= from
                    && Chunks.getLastTimestamp(series, chunk) <= to) {
                deleteChunk(series, chunk);
            } else {
                deleteFromChunk(series, chunk, from, to);
            }
            chunk = nextChunk;
        }
        if (Chunks.getSampleCount(series, TAIL) == 0 && Series.getChunkCount(series) > 1) {
            moveLastEntryToTail(series);
        }
        return oldCount - Series.getSampleCount(series);
    }

    private void deleteFromChunk(MutableBlocks series, int chunk, long from, long to) {
        int segment = readSuffix(series, chunk, from);
        int index = samples.findCeiling(from);
        int count = samples.findHigher(to) - index;
        if (count > 0) {
            samples.splice(index, count, 0);
            Series.addToSampleCount(series, -count);
            rewriteSuffix(series, chunk, segment);
        }
    }

    private static void moveLastEntryToTail(MutableBlocks series) {
        int chunk = ChunkDirectory.getLastEntry(series);
        int usedBytes = series.getSize(chunk);
        Series.setTailCapacity(series, usedBytes);
        series.copy(chunk, 0, TAIL, Series.TAIL_CHUNK, usedBytes);
        ChunkDirectory.remove(series, Chunks.getFirstTimestamp(series, chunk));
        series.free(chunk);
    }

    /** Decodes {@code chunk} from the segment of {@code timestamp} on, and returns that segment. */
    private int readSuffix(Blocks series, int chunk, long timestamp) {
        int segment = Chunks.findSegment(series, chunk, timestamp);
        reader.readSuffix(series, chunk, segment, samples.clear());
        return segment;
    }

    /** Replaces the samples of {@code chunk} from {@code segment} on by {@link #samples}. */
    private void rewriteSuffix(MutableBlocks series, int chunk, int segment) {
        rewrite(series, chunk, segment, 0);
        int size = Chunks.getNominalSize(series, chunk);
        int missingBytes = getNeededNominalSize(series, chunk) - size;
        if (missingBytes > 0) {
            int step =
                    Series.isUncompressed(series) ? Chunks.UNCOMPRESSED_SAMPLE_BYTES : GROWTH_BYTES;
            size += Math.ceilDiv(missingBytes, step) * step;
            Chunks.setNominalSize(series, chunk, size);
        }
        // Deleting regular samples makes the others irregular, so a chunk can grow manyfold.
        if (size > Chunks.MAX_NOMINAL_BYTES && Chunks.getSampleCount(series, chunk) > 1) {
            split(series, chunk);
        }
        samples.clear();
    }

    private static int getNeededNominalSize(Blocks series, int chunk) {
        return Series.isUncompressed(series)
                ? Chunks.getSampleCount(series, chunk) * Chunks.UNCOMPRESSED_SAMPLE_BYTES
                : Math.ceilDiv(Chunks.getBitCount(series, chunk), Byte.SIZE);
    }

    private void rewrite(MutableBlocks series, int chunk, int segment, int firstIndex) {
        long oldFirstTimestamp = Chunks.getFirstTimestamp(series, chunk);
        encode(series, chunk, segment, firstIndex, samples.end);
        if (chunk != TAIL && Chunks.getFirstTimestamp(series, chunk) != oldFirstTimestamp) {
            ChunkDirectory.remove(series, oldFirstTimestamp);
            ChunkDirectory.insert(series, chunk);
        }
    }

    private void encode(MutableBlocks series, int chunk, int segment, int fromIndex, int toIndex) {
        writer.openAtSegment(series, chunk, segment);
        for (int i = fromIndex; i < toIndex; i++) {
            writer.tryAppend(
                    series, samples.timestamps[i], samples.values[i], ChunkWriter.UNLIMITED);
        }
        writer.close(series);
    }

    /** Moves the first half of the samples of {@code chunk} to a new chunk. */
    private void split(MutableBlocks series, int chunk) {
        reader.readSuffix(series, chunk, 0, samples.clear());
        int middle = Math.ceilDiv(samples.end, 2);
        int newChunk = series.allocate(Chunks.getUsedBytes(0));
        Chunks.setNominalSize(series, newChunk, Chunks.getNominalSize(series, chunk));
        encode(series, newChunk, 0, 0, middle);
        rewrite(series, chunk, 0, middle);
        ChunkDirectory.insert(series, newChunk);
        shrinkNominalSize(series, newChunk);
        shrinkNominalSize(series, chunk);
    }

    /** A compressed chunk keeps 2 to 9 free bytes, unless it has fewer. */
    private static void shrinkNominalSize(MutableBlocks series, int chunk) {
        int neededSize = getNeededNominalSize(series, chunk);
        if (Series.isUncompressed(series)) {
            Chunks.setNominalSize(series, chunk, neededSize);
        } else if (Chunks.getNominalSize(series, chunk) - neededSize > 1) {
            Chunks.setNominalSize(series, chunk, (neededSize + 1 + Long.BYTES) & -Long.BYTES);
        }
    }
}
