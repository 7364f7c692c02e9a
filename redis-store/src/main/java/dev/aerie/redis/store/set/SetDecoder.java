package dev.aerie.redis.store.set;

import static dev.aerie.redis.api.value.UnorderedValue.NO_MEMBER;
import static dev.aerie.redis.api.value.Value.NO_DEADLINE;

import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.bytes.BytesBuilder;
import dev.aerie.redis.api.value.Type;
import dev.aerie.redis.store.listpack.ListpackReader;
import dev.aerie.redis.store.listpack.ListpackValidator;
import dev.aerie.redis.store.rdb.CollectionDecoder;
import dev.aerie.redis.store.rdb.RdbException;
import dev.aerie.redis.store.rdb.RdbInput;
import dev.aerie.redis.store.unordered.SavedExpirationTimes;

/** Decodes the RDB types of a set. */
final class SetDecoder extends CollectionDecoder<SetView> {
    private final RdbInput.StringHolder string = new RdbInput.StringHolder();
    private final BytesBuilder memberCopy = new BytesBuilder();
    private final ListpackValidator validator = new ListpackValidator();
    private final ListpackReader listpack = new ListpackReader();
    private final IntsetReader intset = new IntsetReader();
    private long baseTime;

    SetDecoder() {
        super(Type.SET, SetView.class);
    }

    @Override
    protected boolean isPacked() {
        return rdbType() != SetRdbTypes.SET && rdbType() != SetRdbTypes.METADATA;
    }

    @Override
    protected void readPacked(RdbInput in, SetView set) {
        if (rdbType() == SetRdbTypes.LISTPACK_EX) {
            in.readFixed(Long.BYTES); // the earliest expiration time, which the members have too
            addExpiringMembers(set, in.readString(string));
            return;
        }
        Bytes packed = in.readString(string);
        boolean isIntset = rdbType() == SetRdbTypes.INTSET;
        boolean isStored =
                isIntset
                        ? set.tryStoreIntset(packed, intset.countElements(packed))
                        : validator.isCanonicalSet(packed, 1)
                                && set.tryStoreListpack(packed, validator);
        if (!isStored) {
            for (var members = (isIntset ? intset : listpack).open(packed); members.next(); ) {
                addMember(set, members.text(), NO_DEADLINE);
            }
        }
    }

    private void addExpiringMembers(SetView set, Bytes packed) {
        for (listpack.open(packed); listpack.next(); ) {
            memberCopy.clear().append(listpack.text());
            addMember(set, memberCopy, SavedExpirationTimes.decodeAbsolute(listpack.nextInteger()));
        }
    }

    @Override
    protected long readItemCount(RdbInput in) {
        if (rdbType() == SetRdbTypes.METADATA) {
            baseTime = in.readFixed(Long.BYTES);
        }
        return in.readCount();
    }

    @Override
    protected void readItem(RdbInput in, SetView set) {
        long offset = rdbType() == SetRdbTypes.METADATA ? in.readLength() : 0;
        addMember(set, in.readString(string), SavedExpirationTimes.decodeOffset(baseTime, offset));
    }

    private void addMember(SetView set, Bytes member, long expirationTime) {
        RdbException.check(
                set.putFirstOf(takeBatchSize(), member, expirationTime) == NO_MEMBER,
                "Duplicate set members detected");
    }
}
