package dev.aerie.redis.store.set;

import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.bytes.BytesBuilder;
import dev.aerie.redis.store.keyspace.KeyHandle;
import dev.aerie.redis.store.keyspace.MemberTable;
import dev.aerie.redis.store.unordered.HashtableStorage;

/** A large set, in a {@link MemberTable} whose members have no payload. */
final class HashtableSet extends HashtableStorage implements SetStorage {
    private final MemberTable members;

    HashtableSet(KeyHandle handle, SetType valueType) {
        super(handle, valueType.members, valueType.context.random());
        members = valueType.members;
    }

    @Override
    public Bytes read(long position, BytesBuilder into) {
        return members.copyKey(handle, position, into);
    }

    @Override
    public long tryAdd(Bytes member, long expirationTime, long batchSize) {
        long hash = members.hash(member);
        long item = members.index().find(handle.body(), hash, member);
        if (item != 0) {
            return item;
        }
        members.add(beginWrite(), hash, member, expirationTime, 0);
        return ADDED;
    }
}
