package dev.aerie.redis.store.keyspace;

import static dev.aerie.redis.api.value.Value.NO_DEADLINE;

import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.bytes.BytesBuilder;
import dev.aerie.redis.store.index.HashIndex;
import dev.aerie.redis.store.index.ItemLayout;
import dev.aerie.redis.store.index.KeyHasher;
import dev.aerie.redis.store.memory.Allocator;
import dev.aerie.redis.store.snapshot.ValueSink;
import dev.aerie.redis.store.snapshot.ValueSnapshot;
import java.util.function.LongConsumer;
import java.util.random.RandomGenerator;
import org.agrona.collections.Long2ObjectHashMap;
import org.agrona.collections.LongArrayList;
import org.agrona.collections.MutableLong;
import org.jspecify.annotations.Nullable;

/**
 * The members of large hashes and sets: items in an index of their own, each with a payload that
 * the type defines. One instance serves all values of a type, each identified by its root.
 *
 * <p>A frozen value is saved by {@link MemberTableSnapshot}.
 */
public abstract class MemberTable extends ItemLayout {
    /** A value with more members or bytes is saved in slices. */
    private static final int MAX_UNSLICED_MEMBERS = 4096;

    private static final int MAX_UNSLICED_BYTES = 64 * 1024;

    private static final int SLICE_BYTES = 256 * 1024;

    private static final int SIZE_SAMPLES = 16;

    /** Notified when compaction has moved a member. The old address must not be read. */
    @FunctionalInterface
    public interface MoveListener {
        void onMoved(long from, long to);
    }

    private final StoreContext context;
    private final Allocator allocator;
    private final KeyHasher hasher;
    private final RandomGenerator random;
    private final HashIndex index;
    private final Long2ObjectHashMap<MemberTableSnapshot> frozen = new Long2ObjectHashMap<>();
    private final LongArrayList found = new LongArrayList();
    private final LongConsumer itemConsumer = this::free;

    @SuppressWarnings("this-escape") // the index only keeps the reference
    protected MemberTable(StoreContext context) {
        super(context.memory(), context.hasher(), 0);
        this.context = context;
        allocator = context.allocator();
        hasher = context.hasher();
        random = context.random();
        index = new HashIndex(memory, allocator, this);
    }

    /** The length of the payload at this address. */
    protected abstract int payloadBytes(long payload);

    /** For creating, counting, scanning and sampling. Writes go through this class. */
    public final HashIndex index() {
        return index;
    }

    public final long hash(Bytes key) {
        return hasher.hash(key);
    }

    /** The member with this key, or 0. */
    public final long find(long root, Bytes key) {
        return index.find(root, hash(key), key);
    }

    /** Copies the key of {@code member} into a heap buffer of {@code handle}'s view. */
    public final Bytes copyKey(KeyHandle handle, long member, BytesBuilder into) {
        handle.reserveHeapCopy(keyLength(member));
        return key(member, into);
    }

    /** Adds a member that is not there yet. The caller must write its payload straight away. */
    public final long add(long root, long hash, Bytes key, long expirationTime, int payloadBytes) {
        long member =
                allocator.allocate((long) headBytes(key.length(), expirationTime) + payloadBytes);
        writeHead(member, key, expirationTime, index.mark(root));
        index.insert(root, hash, member, toIndexTime(expirationTime));
        return member;
    }

    /** Whether a running snapshot has yet to write {@code member}. */
    private boolean isUnsaved(long root, long member) {
        return !frozen.isEmpty() && mark(member) != index.mark(root);
    }

    /** Frees a member that has left the index, or hands it to the snapshot that still needs it. */
    private void freeOrPreserve(long root, long member) {
        if (isUnsaved(root, member)) {
            frozen.get(root).preserve(member);
        } else {
            free(member);
        }
    }

    /** The bytes that {@link #reshape} allocates to give {@code member} this expiration time. */
    public final long estimateReshapeBytes(long root, long member, long expirationTime) {
        long newBytes =
                (long) headBytes(keyLength(member), expirationTime) + payloadBytes(payload(member));
        return canReshapeInPlace(root, member, newBytes) ? 0 : newBytes;
    }

    private boolean canReshapeInPlace(long root, long member, long newBytes) {
        return Allocator.isSameBlock(bytes(member), newBytes) && !isUnsaved(root, member);
    }

    /**
     * Changes a member's expiration time and the length of its payload, and returns its address. As
     * much of the payload as fits is kept.
     */
    public final long reshape(
            long root, long hash, Bytes key, long member, long expirationTime, int payloadBytes) {
        long oldExpirationTime = expirationTime(member);
        long oldPayload = payload(member);
        int keptBytes = Math.min(payloadBytes, payloadBytes(oldPayload));
        int headBytes = headBytes(key.length(), expirationTime);
        long target = member;
        if (!canReshapeInPlace(root, member, (long) headBytes + payloadBytes)) {
            target = allocator.allocate((long) headBytes + payloadBytes);
            writeHead(target, key, expirationTime, index.mark(root));
            memory.copy(oldPayload, target + headBytes, keptBytes);
            index.replace(root, hash, member, target);
            freeOrPreserve(root, member);
        } else if (member + headBytes != oldPayload) {
            memory.copy(oldPayload, member + headBytes, keptBytes);
            writeHead(member, key, expirationTime, index.mark(root));
        } else if (expirationTime != NO_DEADLINE) {
            replaceExpirationTime(member, expirationTime);
        }
        if (expirationTime != oldExpirationTime) {
            index.reschedule(root, hash, target, toIndexTime(expirationTime));
        }
        return target;
    }

    /** Changes the expiration time of {@code member}, whose key is {@code key}. */
    public final void setExpirationTime(long root, long member, Bytes key, long expirationTime) {
        reshape(root, hash(key), key, member, expirationTime, payloadBytes(payload(member)));
    }

    public final void remove(long root, long hash, long member) {
        index.remove(root, hash, member);
        freeOrPreserve(root, member);
    }

    public final long bytes(long member) {
        long payload = payload(member);
        return payload - member + payloadBytes(payload);
    }

    final void free(long member) {
        allocator.free(member, bytes(member));
    }

    /** The bytes of a whole value, estimated from a sample of its members. */
    public final long estimateTotalBytes(long root) {
        long sampled = 0;
        for (int i = 0; i < SIZE_SAMPLES && index.size(root) > 0; i++) {
            sampled += Allocator.roundUp(bytes(index.randomItem(root, random)));
        }
        return index.bytes(root) + (long) ((double) sampled / SIZE_SAMPLES * index.size(root));
    }

    /** Visits every member. The visitor must not add to or remove from this value. */
    private void forEach(long root, LongConsumer visitor) {
        var members = new LongArrayList();
        for (int pass = 0; pass < index.sampler().passCount(root); pass++) {
            members.clear();
            index.sampler().collectSpread(root, pass, members);
            members.forEachOrderedLong(visitor);
        }
    }

    /** As {@link IndirectEncoding#copy}. */
    public final long copy(long root) {
        context.budget().reserve(index.bytes(root));
        long copy = index.createPresized(index.size(root));
        try {
            forEach(
                    root,
                    member -> {
                        context.budget().reserve(bytes(member));
                        long duplicate = allocator.duplicate(member, bytes(member));
                        if (mark(duplicate) != index.mark(copy)) {
                            flipMark(duplicate);
                        }
                        index.insert(
                                copy, hashOf(duplicate), duplicate, nextExpirationTime(duplicate));
                    });
        } catch (OutOfMemoryError e) {
            context.lazyFreeQueue().free(() -> freeSlice(copy));
            throw e;
        }
        return copy;
    }

    /** As {@link IndirectEncoding#freeSlice}. */
    public final boolean freeSlice(long root) {
        return index.freeSegment(root, itemConsumer);
    }

    /** As {@link IndirectEncoding#relocateSlice}. */
    public final long relocateSlice(long root, long position, MoveListener listener) {
        index.relocateSegment(root, position);
        found.clear();
        long next = index.scanSegment(root, position, found);
        long targetBytes = allocator.relocatedBytes() + SLICE_BYTES;
        for (int i = 0; i < found.size(); i++) {
            if (allocator.relocatedBytes()
                    > targetBytes) { // the next slice meets the segment again
                return position != 0 ? position : 1L << (Long.SIZE - HashIndex.POSITION_BITS);
            }
            long member = found.getLong(i);
            long moved = allocator.relocate(member, bytes(member));
            if (moved != member) {
                index.replace(root, hashOf(moved), member, moved);
                listener.onMoved(member, moved);
            }
        }
        return next;
    }

    /** As {@link IndirectEncoding#write}. */
    public final void write(long root, MemberFormat format, ValueSink sink) {
        var writer = new MemberWriter(format);
        writer.writeHeader(index.size(root), sink);
        forEach(root, member -> sink.write(writer.wrap(member)));
        sink.end();
    }

    /** As {@link IndirectEncoding#freeze}. */
    public final @Nullable ValueSnapshot freeze(long root, MemberFormat format) {
        if (index.size(root) <= MAX_UNSLICED_MEMBERS && sumBytes(root) <= MAX_UNSLICED_BYTES) {
            return null;
        }
        var snapshot = new MemberTableSnapshot(this, root, format, () -> frozen.remove(root));
        frozen.put(root, snapshot);
        index.flipMark(root);
        return snapshot;
    }

    /** The exact bytes of all members. A sample could miss the one that is huge. */
    private long sumBytes(long root) {
        var sum = new MutableLong();
        forEach(root, member -> sum.addAndGet(bytes(member)));
        return sum.get();
    }
}
