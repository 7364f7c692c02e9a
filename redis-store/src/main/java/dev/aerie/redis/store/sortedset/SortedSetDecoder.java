package dev.aerie.redis.store.sortedset;

import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.bytes.BytesBuilder;
import dev.aerie.redis.api.bytes.Doubles;
import dev.aerie.redis.api.value.Type;
import dev.aerie.redis.store.listpack.ListpackReader;
import dev.aerie.redis.store.listpack.ListpackValidator;
import dev.aerie.redis.store.listpack.ZiplistReader;
import dev.aerie.redis.store.rdb.CollectionDecoder;
import dev.aerie.redis.store.rdb.RdbException;
import dev.aerie.redis.store.rdb.RdbInput;

/** Decodes the RDB types of a sorted set. */
final class SortedSetDecoder extends CollectionDecoder<SortedSetView> {
    static final int RDB_ZSET_2 = 5;
    static final int RDB_LISTPACK = 17;

    /** Scores are saved as text. */
    private static final int RDB_ZSET = 3;

    private static final int RDB_ZIPLIST = 12;

    private final RdbInput.StringHolder memberString = new RdbInput.StringHolder();
    private final RdbInput.StringHolder scoreString = new RdbInput.StringHolder();
    private final BytesBuilder memberCopy = new BytesBuilder();
    private final ListpackValidator validator = new ListpackValidator();
    private final ListpackReader listpack = new ListpackReader();
    private final ZiplistReader ziplist = new ZiplistReader();

    SortedSetDecoder() {
        super(Type.SORTED_SET, SortedSetView.class);
    }

    static boolean decodes(int code) {
        return code == RDB_ZSET
                || code == RDB_ZSET_2
                || code == RDB_ZIPLIST
                || code == RDB_LISTPACK;
    }

    @Override
    protected boolean isPacked() {
        return rdbType() == RDB_ZIPLIST || rdbType() == RDB_LISTPACK;
    }

    @Override
    protected void readPacked(RdbInput in, SortedSetView set) {
        Bytes packed = in.readString(memberString);
        boolean isListpack = rdbType() == RDB_LISTPACK;
        if (isListpack
                && validator.isCanonicalSortedSet(packed)
                && set.tryStoreListpack(packed, validator)) {
            return;
        }
        for (var elements = (isListpack ? listpack : ziplist).open(packed); elements.next(); ) {
            addMember(set, memberCopy.clear().append(elements.text()), elements.nextScore());
        }
    }

    @Override
    protected void readItem(RdbInput in, SortedSetView set) {
        Bytes member = in.readString(memberString);
        addMember(
                set,
                member,
                rdbType() == RDB_ZSET
                        ? readTextScore(in)
                        : Double.longBitsToDouble(in.readFixed(Long.BYTES)));
    }

    private double readTextScore(RdbInput in) {
        int length = in.readByte();
        return switch (length) {
            case 253 -> Double.NaN;
            case 254 -> Double.POSITIVE_INFINITY;
            case 255 -> Double.NEGATIVE_INFINITY;
            default -> Doubles.parse(in.readRaw(length, scoreString));
        };
    }

    private void addMember(SortedSetView set, Bytes member, double score) {
        RdbException.check(!Double.isNaN(score), "Zset with NAN score detected");
        long batchSize = takeBatchSize();
        if (batchSize > 1) {
            set.expect(batchSize, member.length());
        }
        if (!isPacked() && Double.compare(score, -0.0) == 0) {
            set.expect(Long.MAX_VALUE, 0); // a listpack would store 0
        }
        RdbException.check(Double.isNaN(set.put(member, score)), "Duplicate zset fields detected");
    }
}
