package dev.aerie.redis.store.hash;

import static dev.aerie.redis.api.value.Value.NO_DEADLINE;

import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.bytes.BytesBuilder;
import dev.aerie.redis.api.value.Type;
import dev.aerie.redis.store.listpack.ListpackReader;
import dev.aerie.redis.store.listpack.ListpackValidator;
import dev.aerie.redis.store.listpack.PackedElementReader;
import dev.aerie.redis.store.listpack.ZiplistReader;
import dev.aerie.redis.store.rdb.CollectionDecoder;
import dev.aerie.redis.store.rdb.RdbException;
import dev.aerie.redis.store.rdb.RdbFlavour;
import dev.aerie.redis.store.rdb.RdbInput;
import dev.aerie.redis.store.unordered.SavedExpirationTimes;

/** Decodes the RDB types of a hash. */
final class HashDecoder extends CollectionDecoder<HashView> {

    private final RdbInput.StringHolder fieldString = new RdbInput.StringHolder();
    private final RdbInput.StringHolder valueString = new RdbInput.StringHolder();
    private final BytesBuilder fieldCopy = new BytesBuilder();
    private final ListpackValidator validator = new ListpackValidator();
    private final ListpackReader listpack = new ListpackReader();
    private final ZiplistReader ziplist = new ZiplistReader();
    private final ZipmapReader zipmap = new ZipmapReader();
    private long earliestExpirationTime;

    HashDecoder() {
        super(Type.HASH, HashView.class);
    }

    @Override
    protected boolean isPacked() {
        return rdbType() != HashRdbTypes.HASH
                && rdbType() != HashRdbTypes.METADATA
                && rdbType() != HashRdbTypes.METADATA_PRE_GA;
    }

    @Override
    protected void readPacked(RdbInput in, HashView hash) {
        if (rdbType() == HashRdbTypes.LISTPACK_EX) {
            in.readFixed(Long.BYTES); // the earliest expiration time, which the fields have too
        }
        Bytes packed = in.readString(fieldString);
        switch (rdbType()) {
            case HashRdbTypes.ZIPMAP -> addAll(hash, zipmap.open(packed), false);
            case HashRdbTypes.ZIPLIST -> addAll(hash, ziplist.open(packed), false);
            case HashRdbTypes.LISTPACK -> {
                if (!validator.isCanonicalSet(packed, 2)
                        || !hash.tryStoreListpack(packed, validator)) {
                    addAll(hash, listpack.open(packed), false);
                }
            }
            default -> addAll(hash, listpack.open(packed), true);
        }
    }

    private void addAll(HashView hash, PackedElementReader elements, boolean hasExpirationTimes) {
        while (elements.next()) {
            Bytes field = fieldCopy.clear().append(elements.text());
            Bytes value = hasExpirationTimes ? elements.nextText().copy() : elements.nextText();
            long time = hasExpirationTimes ? elements.nextInteger() : 0;
            addField(hash, field, value, SavedExpirationTimes.decodeAbsolute(time));
        }
    }

    @Override
    protected long readItemCount(RdbInput in) {
        if (rdbType() == HashRdbTypes.METADATA) {
            earliestExpirationTime = in.readFixed(Long.BYTES);
        }
        return in.readCount();
    }

    @Override
    protected void readItem(RdbInput in, HashView hash) {
        if (rdbType() == HashRdbTypes.HASH) {
            addField(hash, in.readString(fieldString), in.readString(valueString), NO_DEADLINE);
        } else if (flavour() == RdbFlavour.VALKEY) {
            addField(
                    hash,
                    in.readString(fieldString),
                    in.readString(valueString),
                    readValkeyTime(in));
        } else {
            long time = in.readLength();
            long expirationTime =
                    rdbType() == HashRdbTypes.METADATA
                            ? SavedExpirationTimes.decodeOffset(earliestExpirationTime, time)
                            : SavedExpirationTimes.decodeAbsolute(time);
            addField(hash, in.readString(fieldString), in.readString(valueString), expirationTime);
        }
    }

    /** Valkey accepts later times than Redis, so they are clamped. */
    private static long readValkeyTime(RdbInput in) {
        long time = in.readFixed(Long.BYTES);
        RdbException.check(time >= NO_DEADLINE, "A member's expiration time is out of range");
        return Math.min(time, SavedExpirationTimes.MAX_RDB_TIME);
    }

    private void addField(HashView hash, Bytes field, Bytes value, long expirationTime) {
        RdbException.check(
                hash.putPlain(takeBatchSize(), field, value, expirationTime),
                "Duplicate hash fields detected");
    }
}
