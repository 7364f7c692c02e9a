package dev.aerie.ae.net.buffer;

import dev.aerie.ae.IoVector;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/**
 * The pending output of a connection. The tail chunk grows with the traffic up to the pooled size,
 * so that the output of one iteration is sent in one write. Further output is queued in a list of
 * pooled chunks.
 */
public class SendBuffer {
    /** Writes bytes. Returns the count, 0 if the write would block, or a negative status code. */
    @FunctionalInterface
    public interface Drain {
        int write(MemorySegment bytes, long offset, int length);

        /**
         * Writes the ranges of {@code vector} in order, and removes the written bytes from it. By
         * default each range is a separate write; a socket overrides this with a gathering one.
         */
        default int write(IoVector vector) {
            int total = 0;
            while (!vector.isEmpty() && total < Integer.MAX_VALUE) {
                int length = Math.min(vector.getLength(0), Integer.MAX_VALUE - total);
                int count = write(vector.getSegment(0), vector.getOffset(0), length);
                if (count < 0) {
                    return total > 0 ? total : count;
                }
                vector.skipBytes(count);
                total += count;
                if (count < length) {
                    break;
                }
            }
            return total;
        }
    }

    /** A reserved range, whose position stays valid as more is written. */
    public record Gap(long position, int bytes) {}

    private static final int MIN_BYTES = 512;
    private static final int MAX_GATHERED_BLOCKS = 16;

    /** A filled chunk, or an external segment that is sent without a copy. */
    private static final class Block {
        private final Chunk chunk;
        private final MemorySegment bytes;
        private final @Nullable Runnable release;
        private int length;

        Block(Chunk chunk, int length) {
            this.chunk = chunk;
            this.bytes = chunk.segment();
            this.release = null;
            this.length = length;
        }

        Block(MemorySegment bytes, Runnable release) {
            this.chunk = Chunk.EMPTY;
            this.bytes = bytes;
            this.release = release;
            this.length = Math.toIntExact(bytes.byteSize());
        }

        int capacity() {
            return (int) bytes.byteSize();
        }
    }

    private final ChunkPool pool;
    private final Runnable beforeBlock;
    private final ArrayDeque<Block> blocks = new ArrayDeque<>(1);
    private @Nullable IoVector vector;
    private Chunk tail = Chunk.EMPTY;
    private long blockBytes;
    private long blockCapacity;
    private long externalBytes;
    private int sentOffset;
    private int peak;
    private boolean discarding;

    /** Whether the last traffic needed a whole chunk, so that the next is likely to. */
    private boolean wasLarge;

    /** The tail's array, and how much of it is filled. */
    private byte[] array = tail.array();

    private int position;

    /** Calls {@code beforeBlock} whenever the buffer is about to take another chunk. */
    public SendBuffer(ChunkPool pool, Runnable beforeBlock) {
        this.pool = pool;
        this.beforeBlock = beforeBlock;
    }

    /** The bytes that have not been sent. */
    public long size() {
        return blockBytes + position - sentOffset;
    }

    public boolean isEmpty() {
        return size() == 0;
    }

    /** The bytes of memory held. */
    public long capacity() {
        return blockCapacity + array.length;
    }

    /** The part of {@link #capacity} that is in chunks, and so on the heap. */
    public long chunkBytes() {
        return capacity() - externalBytes;
    }

    /** Returns the size of the largest write since the last {@link #shrink}. */
    public int peak() {
        return peak;
    }

    public int blockCount() {
        return blocks.size();
    }

    /** The bytes of memory held beyond the connection's own buffer. */
    public long blockCapacity() {
        return blockCapacity;
    }

    /**
     * Ensures {@code count} contiguous free bytes at {@link #position}. The count must be small.
     */
    public final void reserve(int count) {
        if (count > array.length - position) {
            enlarge(count);
            if (count > array.length - position) {
                addBlock();
            }
        }
    }

    /**
     * Ensures free capacity at {@link #position}, and returns how many of {@code requestedBytes}
     * fit.
     */
    public final int makeRoom(int requestedBytes) {
        if (requestedBytes > array.length - position) {
            enlarge(requestedBytes);
        }
        if (position == array.length) {
            addBlock();
        }
        return Math.min(requestedBytes, array.length - position);
    }

    /** Returns the tail array. {@link #reserve} and {@link #makeRoom} may replace it. */
    public final byte[] array() {
        return array;
    }

    public final int position() {
        return position;
    }

    /** Commits the bytes written into the array before {@code end}. */
    public final void advanceTo(int end) {
        position = end;
    }

    public final void append(MemorySegment bytes, long offset, int length) {
        for (int done = 0; done < length; ) {
            int count = makeRoom(length - done);
            MemorySegment.copy(bytes, ValueLayout.JAVA_BYTE, offset + done, array, position, count);
            position += count;
            done += count;
        }
    }

    /**
     * Appends {@code bytes} without a copy. They are accounted like a copy, since the buffer may
     * become their only owner.
     *
     * @param release runs when the buffer no longer references them
     */
    public final void appendInPlace(MemorySegment bytes, Runnable release) {
        if (discarding) {
            release.run();
        } else {
            add(new Block(tail, position));
            setTail(Chunk.EMPTY, 0);
            wasLarge = false;
            add(new Block(bytes, release));
            pool.addExternalBytes(bytes.byteSize());
            externalBytes += bytes.byteSize();
        }
        beforeBlock.run();
    }

    /** Grows the tail chunk for {@code count} more bytes, up to the pooled size. */
    private void enlarge(int count) {
        if (array.length < Chunk.POOLED_BYTES) {
            long requestedBytes =
                    wasLarge ? Chunk.POOLED_BYTES : 2 * Long.highestOneBit((long) position + count);
            Chunk larger = pool.take(Math.clamp(requestedBytes, MIN_BYTES, Chunk.POOLED_BYTES));
            System.arraycopy(array, 0, larger.array(), 0, position);
            pool.give(tail);
            setTail(larger, position);
        }
    }

    private void addBlock() {
        beforeBlock.run();
        if (discarding) {
            position = 0;
            return;
        }
        Chunk next = pool.take(Chunk.POOLED_BYTES);
        add(new Block(tail, position));
        setTail(next, 0);
    }

    private void setTail(Chunk chunk, int filled) {
        tail = chunk;
        array = chunk.array();
        position = filled;
    }

    /** Reserves a short range to be filled later. Nothing may be sent until {@link #fillGap}. */
    public final Gap openGap(int bytes) {
        reserve(bytes);
        position += bytes;
        return new Gap(blockBytes + position - bytes, bytes);
    }

    /** Whether the gap was opened since {@link #size} returned this. */
    public final boolean isAtOrAfter(Gap gap, long size) {
        return gap.position >= size + sentOffset;
    }

    /** Fills {@code gap} and removes its unused part. Later gaps must have been filled already. */
    public final void fillGap(Gap gap, byte[] content, int length) {
        if (discarding) {
            return;
        }
        if (gap.position >= blockBytes) {
            position =
                    fill(array, (int) (gap.position - blockBytes), position, gap, content, length);
            return;
        }
        long start = blockBytes;
        for (Block block : blocks.reversed()) {
            start -= block.length;
            if (start <= gap.position) {
                block.length =
                        fill(
                                block.chunk.array(),
                                (int) (gap.position - start),
                                block.length,
                                gap,
                                content,
                                length);
                blockBytes -= gap.bytes - length;
                return;
            }
        }
    }

    private static int fill(
            byte[] bytes, int offset, int end, Gap gap, byte[] content, int length) {
        System.arraycopy(content, 0, bytes, offset, length);
        System.arraycopy(
                bytes, offset + gap.bytes, bytes, offset + length, end - offset - gap.bytes);
        return end - gap.bytes + length;
    }

    /** Truncates to an earlier {@link #size}. Nothing may have been sent since then. */
    public final void truncate(long size) {
        if (discarding) {
            return;
        }
        while (blockBytes > size + sentOffset) {
            Block last = blocks.removeLast();
            subtractBlock(last);
            releaseExternal(last);
            pool.give(tail);
            setTail(last.chunk, 0);
        }
        position = (int) (size + sentOffset - blockBytes);
    }

    /**
     * Sends until all is sent, the drain is full, or about {@code maxBytes} are sent.
     *
     * @return the bytes sent, or the drain's negative code
     */
    public long sendTo(Drain drain, long maxBytes) {
        long total = 0;
        while (!discarding && !isEmpty() && total < maxBytes) {
            long length = Math.min(size(), maxBytes - total);
            int count;
            if (blocks.isEmpty()) {
                count = drain.write(tail.segment(), sentOffset, (int) length);
            } else {
                IoVector ranges = gatherBlocks(length);
                length = ranges.getRemainingBytes();
                count = drain.write(ranges);
                ranges.clear();
            }
            if (count < 0) {
                return count;
            }
            total += count;
            removeSentBytes(count, total);
            if (count < length) {
                break;
            }
        }
        return total;
    }

    /** Returns the ranges of up to {@code maxBytes} of the unsent bytes. */
    private IoVector gatherBlocks(long maxBytes) {
        if (vector == null) {
            vector = new IoVector();
        }
        vector.clear();
        long remainingBytes = maxBytes;
        int offset = sentOffset;
        for (Block block : blocks) {
            if (remainingBytes == 0 || vector.getRangeCount() == MAX_GATHERED_BLOCKS) {
                return vector;
            }
            int length = (int) Math.min(block.length - offset, remainingBytes);
            vector.add(block.bytes, offset, length);
            remainingBytes -= length;
            offset = 0;
        }
        return vector.add(tail.segment(), 0, (int) remainingBytes);
    }

    /**
     * Removes the first {@code count} bytes, the last of {@code totalBytes} that one flush sent.
     */
    private void removeSentBytes(int count, long totalBytes) {
        long offset = (long) sentOffset + count;
        for (Block first; (first = blocks.peekFirst()) != null && offset >= first.length; ) {
            offset -= first.length;
            peak = Math.max(peak, Math.min(first.length, Chunk.POOLED_BYTES));
            subtractBlock(blocks.removeFirst());
            free(first);
        }
        sentOffset = (int) offset;
        if (blocks.isEmpty() && sentOffset == position) {
            peak = Math.max(peak, position);
            sentOffset = 0;
            position = 0;
            if (array.length == Chunk.POOLED_BYTES) {
                // Another connection can use it meanwhile.
                wasLarge = totalBytes > Chunk.POOLED_BYTES / 4;
                pool.give(tail);
                setTail(Chunk.EMPTY, 0);
            }
        }
    }

    /** Moves everything, none of which may have been sent, to the end of another buffer. */
    public void moveTo(SendBuffer target) {
        blocks.forEach(block -> target.append(block.bytes, 0, block.length));
        target.append(tail.segment(), 0, position);
        truncate(0);
    }

    /** Releases an empty tail chunk that has been oversized since the last call. */
    public void shrink() {
        if (isEmpty() && (peak == 0 || Math.max(peak, MIN_BYTES) <= array.length / 4)) {
            pool.give(tail);
            setTail(Chunk.EMPTY, 0);
        }
        peak = 0;
    }

    /** Drops what has not been sent, and all that is written from now on. */
    public void discard() {
        blocks.forEach(this::free);
        blocks.clear();
        blockBytes = 0;
        blockCapacity = 0;
        sentOffset = 0;
        discarding = true;
    }

    /** Returns all memory to the pool. It must not be called in the middle of a message. */
    public void release() {
        discard();
        pool.give(tail);
        setTail(Chunk.EMPTY, 0);
    }

    private void add(Block block) {
        blocks.addLast(block);
        blockBytes += block.length;
        blockCapacity += block.capacity();
    }

    private void subtractBlock(Block block) {
        blockBytes -= block.length;
        blockCapacity -= block.capacity();
    }

    private void free(Block block) {
        pool.give(block.chunk);
        releaseExternal(block);
    }

    private void releaseExternal(Block block) {
        if (block.release != null) {
            block.release.run();
            pool.addExternalBytes(-block.length);
            externalBytes -= block.length;
        }
    }
}
