package dev.aerie.redis.store.set;

import static dev.aerie.redis.store.listpack.Listpacks.FIRST;

import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.bytes.BytesBuilder;
import dev.aerie.redis.store.keyspace.KeyHandle;
import dev.aerie.redis.store.listpack.Listpacks;
import dev.aerie.redis.store.unordered.ListpackLimits;
import dev.aerie.redis.store.unordered.ListpackStorage;
import dev.aerie.redis.store.unordered.MemberIterator;

/** A small set: a listpack whose rows are its members. */
final class ListpackSet extends ListpackStorage implements SetStorage {
    static final int COLUMNS = 1;

    private final ListpackLimits limits;

    ListpackSet(KeyHandle handle, SetType valueType) {
        super(handle, valueType.context.memory(), valueType.listpackExEncoding, COLUMNS);
        limits = valueType.limits;
    }

    @Override
    public long find(Bytes member) {
        // Constant strides let the compiler unroll the step from one member to the next.
        return hasExpirationColumn()
                ? findExpiringRow(member, COLUMNS + 1)
                : listpacks.find(handle.address(), FIRST, member, COLUMNS);
    }

    @Override
    public Bytes read(long position, BytesBuilder into) {
        return listpacks.read(handle.address(), (int) position, into);
    }

    @Override
    public long tryAdd(Bytes member, long expirationTime, long batchSize) {
        long found = find(member);
        if (found != MemberIterator.NOT_FOUND) {
            return found;
        }
        if (!limits.allowsCount(Math.max(size() + 1, batchSize))
                || !limits.allows(member, handle.length())) {
            return NEEDS_CONVERSION;
        }
        add(member, expirationTime);
        return ADDED;
    }

    void add(Bytes member, long expirationTime) {
        listpacks.put(insertRow(Listpacks.bytesOf(member), expirationTime), member);
    }
}
