package dev.aerie.redis.store.string;

import dev.aerie.redis.api.bytes.ByteSource;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.bytes.Loan;
import dev.aerie.redis.api.bytes.Longs;
import dev.aerie.redis.api.value.Type;
import dev.aerie.redis.store.keyspace.IndirectEncoding;
import dev.aerie.redis.store.keyspace.StoreContext;
import dev.aerie.redis.store.memory.Allocator;
import dev.aerie.redis.store.memory.Memory;
import dev.aerie.redis.store.memory.OffHeapBytes;
import dev.aerie.redis.store.memory.PinnedBlocks;
import dev.aerie.redis.store.snapshot.ValueSink;
import dev.aerie.redis.store.snapshot.ValueSnapshot;
import org.agrona.collections.Long2LongHashMap;
import org.agrona.collections.Long2ObjectHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Strings with a block of their own and spare capacity. While one is frozen, a copy is kept of each
 * piece that is written to before it has been saved.
 *
 * <pre>
 * body: address of the content (8) | length (4) | capacity (4)
 * </pre>
 */
final class LargeStringEncoding extends IndirectEncoding {
    private static final int CONTENT = 0;
    private static final int LENGTH = 8;
    private static final int CAPACITY = 12;
    private static final int BODY_BYTES = 16;
    private static final int PIECE_BYTES = 16 * 1024;
    private static final int SLICE_BYTES = 256 * 1024;
    static final int MAX_CAPACITY = 1 << 30;

    private final Memory memory;
    private final Allocator allocator;
    private final StoreContext context;
    private final OffHeapBytes offHeapBytes;
    private final PinnedBlocks pins;
    private final Long2ObjectHashMap<StringSnapshot> frozen = new Long2ObjectHashMap<>();

    LargeStringEncoding(StoreContext context) {
        super(Type.STRING, "raw");
        this.context = context;
        memory = context.memory();
        allocator = context.allocator();
        offHeapBytes = new OffHeapBytes(memory);
        pins = new PinnedBlocks(memory, allocator);
    }

    /** A string of this length, for the caller to fill. */
    long create(int length) {
        long content = allocator.allocate(length);
        long body = allocator.allocate(BODY_BYTES);
        memory.putLong(body + CONTENT, content);
        memory.putInt(body + LENGTH, length);
        memory.putInt(body + CAPACITY, (int) Allocator.roundUp(length));
        return body;
    }

    long content(long body) {
        return memory.getLong(body + CONTENT);
    }

    int length(long body) {
        return memory.getInt(body + LENGTH);
    }

    /** A string's members are its bits, named by their offsets. */
    @Override
    public long getMemberAddress(long body, Bytes member) {
        long index = Longs.parse(member) >>> 3;
        return index < length(body) ? content(body) + index : 0;
    }

    Loan pin(long body) {
        return pins.pin(content(body), 0, length(body));
    }

    private int capacity(long body) {
        return memory.getInt(body + CAPACITY);
    }

    /** Whether {@link #overwrite} can store {@code length} bytes in the string's own block. */
    boolean canOverwrite(long body, int length) {
        return Allocator.isSameBlock(capacity(body), length)
                && !frozen.containsKey(body)
                && !pins.isPinned(content(body));
    }

    void overwrite(long body, Bytes content) {
        memory.write(content(body), content);
        memory.putInt(body + LENGTH, content.length());
    }

    /** An upper bound of the memory that {@link #edit} takes for these arguments. */
    long estimateEditBytes(long body, int newLength, int count) {
        return (newLength > capacity(body) ? grownCapacity(newLength) : newLength - length(body))
                + (pins.isPinned(content(body)) ? capacity(body) : 0)
                + (frozen.isEmpty() ? 0 : count);
    }

    /** A quarter to spare makes appending cost a constant time per byte. */
    private static long grownCapacity(int length) {
        return Allocator.roundUp(Math.min(length + length / 4L, MAX_CAPACITY));
    }

    /** Lengthens the string and makes a range writable, and returns the content's address. */
    long edit(long body, int newLength, int offset, int count) {
        StringSnapshot snapshot = frozen.isEmpty() ? null : frozen.get(body);
        if (snapshot != null) {
            snapshot.preserve(offset, count);
        }
        if (pins.isPinned(content(body))) {
            long copy = allocator.duplicate(content(body), capacity(body));
            pins.free(content(body), capacity(body));
            memory.putLong(body + CONTENT, copy);
        }
        if (newLength > capacity(body)) {
            long capacity = grownCapacity(newLength);
            memory.putLong(
                    body + CONTENT, allocator.resize(content(body), capacity(body), capacity));
            memory.putInt(body + CAPACITY, (int) capacity);
        }
        memory.putInt(body + LENGTH, newLength);
        return content(body);
    }

    @Override
    protected long getSize(long body) {
        return length(body);
    }

    @Override
    protected boolean isEmpty(long body) {
        return false;
    }

    @Override
    protected long getMemoryUsage(long body) {
        return BODY_BYTES + (long) capacity(body);
    }

    @Override
    protected long copy(long body) {
        context.budget().reserve(length(body));
        long copy = create(length(body));
        memory.copy(content(body), content(copy), length(body));
        return copy;
    }

    @Override
    protected boolean freeSlice(long body) {
        pins.free(content(body), capacity(body));
        allocator.free(body, BODY_BYTES);
        return true;
    }

    @Override
    protected long relocateBody(long body) {
        return allocator.relocate(body, BODY_BYTES);
    }

    @Override
    protected long relocateSlice(long body, long cursor) {
        if (!pins.isPinned(content(body))) {
            memory.putLong(body + CONTENT, allocator.relocate(content(body), capacity(body)));
        }
        return 0;
    }

    @Override
    protected void write(long body, ValueSink sink) {
        sink.write(
                new StringPiece(offHeapBytes.wrap(content(body), length(body)), 0, length(body)));
        sink.end();
    }

    @Override
    protected @Nullable ValueSnapshot freeze(long body) {
        if (length(body) <= SLICE_BYTES) {
            return null;
        }
        var snapshot = new StringSnapshot(body);
        frozen.put(body, snapshot);
        return snapshot;
    }

    private final class StringSnapshot implements ValueSnapshot {
        private final long body;
        private final int length;

        /** Copies of pieces, by their offset. */
        private final Long2LongHashMap preserved = new Long2LongHashMap(-1);

        private int written;

        StringSnapshot(long body) {
            this.body = body;
            this.length = length(body);
        }

        void preserve(int offset, int count) {
            int end = Math.min(offset + count, length);
            for (int piece = Math.max(offset & -PIECE_BYTES, written);
                    piece < end;
                    piece += PIECE_BYTES) {
                if (!preserved.containsKey(piece)) {
                    preserved.put(
                            piece, allocator.duplicate(content(body) + piece, bytesOf(piece)));
                }
            }
        }

        @Override
        public boolean writeSlice(ValueSink sink) {

            for (int end = Math.min(written + SLICE_BYTES, length);
                    written < end;
                    written += PIECE_BYTES) {
                long copy = preserved.remove(written);
                boolean copied = copy != preserved.missingValue();
                ByteSource piece =
                        offHeapBytes.wrap(
                                copied ? copy : content(body) + written, bytesOf(written));
                sink.write(new StringPiece(piece, written, length));
                if (copied) {
                    allocator.free(copy, bytesOf(written));
                }
            }
            if (written < length) {
                return false;
            }
            sink.end();
            frozen.remove(body);
            return true;
        }

        private int bytesOf(int piece) {
            return Math.min(PIECE_BYTES, length - piece);
        }
    }
}
