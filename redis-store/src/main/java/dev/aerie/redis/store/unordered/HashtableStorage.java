package dev.aerie.redis.store.unordered;

import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.bytes.BytesBuilder;
import dev.aerie.redis.store.index.HashIndex;
import dev.aerie.redis.store.keyspace.KeyHandle;
import dev.aerie.redis.store.keyspace.MemberTable;
import java.util.List;
import java.util.random.RandomGenerator;
import org.agrona.collections.LongArrayList;

/** A large set or hash: a {@link MemberTable}, whose index also finds the expired members. */
public abstract class HashtableStorage implements ExpiringStorage {
    /** In members read. A slice of expiration ends with the segment in which this is used up. */
    private static final int SLICE_WORK = 8_000;

    private static final int REMOVAL_WORK = 8;

    protected final KeyHandle handle;
    private final MemberTable members;
    private final HashIndex index;
    private final RandomGenerator random;

    protected HashtableStorage(KeyHandle handle, MemberTable members, RandomGenerator random) {
        this.handle = handle;
        this.members = members;
        this.index = members.index();
        this.random = random;
    }

    @Override
    public final long size() {
        return index.size(handle.body());
    }

    @Override
    public final long find(Bytes member) {
        long item = members.find(handle.body(), member);
        return item == 0 ? MemberIterator.NOT_FOUND : item;
    }

    @Override
    public final long expirationTime(long position) {
        return members.expirationTime(position);
    }

    @Override
    public final void setExpirationTime(long position, Bytes member, long expirationTime) {
        handle.reserve(members.estimateReshapeBytes(handle.body(), position, expirationTime));
        members.setExpirationTime(beginWrite(), position, member, expirationTime);
    }

    @Override
    public final void remove(long position, Bytes member) {
        members.remove(beginWrite(), members.hash(member), position);
    }

    /** Announces a write, and returns the root of the table. */
    protected final long beginWrite() {
        handle.beforeWrite();
        return handle.body();
    }

    @Override
    public final boolean hasExpiringMembers() {
        return index.expiringSize(handle.body()) > 0;
    }

    @Override
    public final long earliestExpirationTime() {
        return index.earliestExpirationTime(handle.body());
    }

    @Override
    public final int removeExpired(long now, List<Bytes> removed) {
        long root = handle.body();
        var expiredItems = new LongArrayList();
        int readCount = 0;
        // A random start needs no cursor in the value, and starves no segment.
        long start = index.nextSegment(root, random.nextLong());
        long position = start;
        do {
            readCount += index.collectExpired(root, position, now, expiredItems);
            position = index.nextSegment(root, position);
        } while (position != start && readCount + expiredItems.size() * REMOVAL_WORK < SLICE_WORK);

        var name = new BytesBuilder();
        for (int i = 0; i < expiredItems.size(); i++) {
            removed.add(members.key(expiredItems.getLong(i), name).copy());
            remove(expiredItems.getLong(i), name);
        }
        return readCount + expiredItems.size() * REMOVAL_WORK;
    }

    @Override
    public final void startIteration(MemberIterator iterator) {
        iterator.startIndex(handle.body());
    }
}
