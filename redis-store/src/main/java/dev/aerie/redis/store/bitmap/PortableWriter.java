package dev.aerie.redis.store.bitmap;

import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.value.BitmapChunk;
import dev.aerie.redis.store.chunk.ChunkedEncoding;
import dev.aerie.redis.store.snapshot.ValueSink;
import dev.aerie.redis.store.snapshot.ValueSnapshot;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.BitSet;

/**
 * Writes a bitmap in the {@link PortableFormat}, in slices. The string's length precedes it, so a
 * first pass only measures. An AOF rewrite gets the result as RESTORE.
 */
final class PortableWriter implements ValueSnapshot {
    /** What visiting any container costs, in bytes' worth of time. */
    private static final int CONTAINER_COST_BYTES = 64;

    private static final long NO_BUCKET = -1;

    private record BucketSize(int containerCount, boolean hasRuns, long containerBytes) {
        int getHeaderBytes() {
            return PortableFormat.getHeaderBytes(containerCount, hasRuns);
        }
    }

    private final Containers containers;
    private final FrozenContainers source;
    private final long byteLength;
    private byte[] buffer = new byte[256];
    private int bufferedBytes;
    private long stringBytes = Long.BYTES;
    private long bucketCount;
    private boolean isMeasured;
    private long nextChunkIndex;
    private long currentBucket = NO_BUCKET;
    private long sliceCost;

    PortableWriter(RoaringBitmaps bitmaps, FrozenContainers source, long byteLength) {
        containers = bitmaps.containers;
        this.source = source;
        this.byteLength = byteLength;
    }

    @Override
    public boolean writeSlice(ValueSink sink) {
        sliceCost = 0;
        if (!isMeasured) {
            if (!measureSlice()) {
                return false;
            }
            sink.write(out -> {
                out.writeHeader(PortableFormat.RDB_BITMAP);
                out.writeLength(byteLength);
                out.beginString(stringBytes);
            });
            append(Long.BYTES).putLong(bucketCount);
        }
        while (sliceCost + bufferedBytes < ChunkedEncoding.SLICE_BYTES
                && source.seek(nextChunkIndex)) {
            long bucket = source.getChunkIndex() >>> PortableFormat.BUCKET_BITS;
            if (bucket != currentBucket) {
                currentBucket = bucket;
                appendBucketHeader(bucket);
            } else {
                appendContainer(source.getContainer());
                nextChunkIndex = source.getChunkIndex() + 1;
            }
        }
        source.releaseBefore(nextChunkIndex);
        Bytes piece = Bytes.of(buffer).slice(0, bufferedBytes);
        sink.write(out -> out.writeRaw(piece));
        bufferedBytes = 0;
        if (source.seek(nextChunkIndex)) {
            return false;
        }
        sink.end();
        return true;
    }

    private boolean measureSlice() {
        while (source.seek(nextChunkIndex)) {
            if (sliceCost >= ChunkedEncoding.SLICE_BYTES) {
                return false;
            }
            long bucket = source.getChunkIndex() >>> PortableFormat.BUCKET_BITS;
            BucketSize size = measureBucket(bucket);
            stringBytes += Integer.BYTES + size.getHeaderBytes() + size.containerBytes();
            bucketCount++;
            nextChunkIndex = (bucket + 1) << PortableFormat.BUCKET_BITS;
        }
        nextChunkIndex = 0;
        isMeasured = true;
        return true;
    }

    private BucketSize measureBucket(long bucket) {
        int containerCount = 0;
        boolean hasRuns = false;
        long containerBytes = 0;
        for (long index = bucket << PortableFormat.BUCKET_BITS;
                source.seek(index)
                        && source.getChunkIndex() >>> PortableFormat.BUCKET_BITS == bucket;
                index = source.getChunkIndex() + 1) {
            containerCount++;
            hasRuns |= isRuns(source.getContainer());
            containerBytes += getPortableBytes(source.getContainer());
        }
        sliceCost += (long) containerCount * CONTAINER_COST_BYTES;
        return new BucketSize(containerCount, hasRuns, containerBytes);
    }

    private void appendBucketHeader(long bucket) {
        BucketSize size = measureBucket(bucket);
        int count = size.containerCount();
        ByteBuffer header = append(Integer.BYTES + size.getHeaderBytes()).putInt((int) bucket);
        var runFlags = new BitSet();
        int runFlagStart = header.position() + Integer.BYTES;
        if (size.hasRuns()) {
            header.putShort((short) PortableFormat.COOKIE_WITH_RUNS).putShort((short) (count - 1));
            header.put(new byte[PortableFormat.getRunFlagBytes(count)]);
        } else {
            header.putInt(PortableFormat.COOKIE_WITHOUT_RUNS).putInt(count);
        }
        int offsetStart = header.position() + count * PortableFormat.DESCRIPTOR_BYTES;
        int containerOffset = size.getHeaderBytes();
        long index = bucket << PortableFormat.BUCKET_BITS;
        for (int i = 0; i < count && source.seek(index); i++) {
            long container = source.getContainer();
            header.putShort((short) source.getChunkIndex());
            header.putShort((short) (Containers.getCardinality(container) - 1));
            runFlags.set(i, isRuns(container));
            if (PortableFormat.hasOffsets(count, size.hasRuns())) {
                header.putInt(offsetStart + i * Integer.BYTES, containerOffset);
            }
            containerOffset += getPortableBytes(container);
            index = source.getChunkIndex() + 1;
        }
        header.put(runFlagStart, runFlags.toByteArray());
    }

    private void appendContainer(long container) {
        ByteBuffer target = append(getPortableBytes(container));
        sliceCost += CONTAINER_COST_BYTES;
        if (Containers.getKind(container) == Containers.BITSET) {
            containers.getBitset(container).copyTo(0, buffer, target.position(), BitmapChunk.BYTES);
            PortableFormat.reverseBitOrder(target);
        } else if (isRuns(container)) {
            target.putShort((short) getRunCount(container));
            for (int i = 0; target.hasRemaining(); i += 2) {
                int first = containers.getTransition(container, i);
                target.putShort((short) first);
                target.putShort((short) (containers.getTransition(container, i + 1) - first - 1));
            }
        } else {
            for (int i = 0; target.hasRemaining(); i++) {
                target.putShort((short) containers.getNumber(container, i));
            }
        }
    }

    private int getPortableBytes(long container) {
        return isRuns(container)
                ? Short.BYTES + getRunCount(container) * PortableFormat.RUN_BYTES
                : containers.getBytes(container);
    }

    private int getRunCount(long container) {
        return Math.ceilDiv(containers.getNumberCount(container), 2);
    }

    private static boolean isRuns(long container) {
        return Containers.getKind(container) == Containers.RUNS;
    }

    /** Returns {@code byteCount} more bytes of the buffer, valid until the next call. */
    private ByteBuffer append(int byteCount) {
        if (bufferedBytes + byteCount > buffer.length) {
            buffer = Arrays.copyOf(buffer, 2 * bufferedBytes + byteCount);
        }
        bufferedBytes += byteCount;
        return PortableFormat.wrap(buffer, bufferedBytes - byteCount, byteCount);
    }
}
