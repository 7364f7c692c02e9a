package dev.aerie.modules.timeseries.storage;

import dev.aerie.redis.api.type.Blocks;

/** Iterates over the stored samples of a range in batches. The series must not change meanwhile. */
public final class SampleCursor {
    private final ChunkReader reader = new ChunkReader();
    private final SampleBuffer samples = new SampleBuffer();
    private long from;
    private long to;
    private boolean isReverse;
    private int chunk = Chunks.NONE;
    private int segment;

    /** Starts on the timestamps from {@code first} to {@code last}, both inclusive. */
    public void open(Blocks series, long first, long last, boolean isDescending) {
        from = first;
        to = last;
        isReverse = isDescending;
        if (first > last || Series.isAfterLastSample(series, first)) {
            chunk = Chunks.NONE;
        } else {
            chunk = ChunkDirectory.find(series, isDescending ? last : first);
            segment = Chunks.findSegment(series, chunk, isDescending ? last : first);
        }
    }

    /** Returns the current batch, in the order of the iteration. The caller may change it. */
    public SampleBuffer getSamples() {
        return samples;
    }

    /** Moves to the next batch, which has at least one sample, or returns false at the end. */
    public boolean next(Blocks series) {
        while (chunk != Chunks.NONE) {
            reader.readSegment(series, chunk, segment, to, samples.clear());
            advance(series);
            int end = samples.end;
            if (end > 0 && samples.timestamps[0] < from) {
                samples.start = samples.findCeiling(from);
            }
            if (samples.start < end && samples.timestamps[end - 1] > to) {
                samples.end--; // decoding has stopped at the first such sample
            }
            if (samples.size() > 0) {
                if (isReverse) {
                    samples.reverse();
                }
                return true;
            }
        }
        return false;
    }

    private void advance(Blocks series) {
        if (samples.end > 0
                && (isReverse
                        ? samples.timestamps[0] <= from
                        : samples.timestamps[samples.end - 1] >= to)) {
            chunk = Chunks.NONE;
        } else if (!isReverse) {
            if (++segment > Chunks.getLastSegment(series, chunk)) {
                chunk = ChunkDirectory.getNext(series, chunk);
                segment = 0;
            }
        } else if (--segment < 0) {
            chunk = ChunkDirectory.getPrevious(series, chunk);
            segment = chunk == Chunks.NONE ? 0 : Chunks.getLastSegment(series, chunk);
        }
    }

    /**
     * Counts the samples from {@code first} to {@code last}, and stops once it has {@code limit}.
     */
    public long countSamples(Blocks series, long first, long last, long limit) {
        long count = 0;
        open(series, first, last, false);
        while (count < limit && next(series)) {
            count += samples.size();
        }
        return count;
    }
}
