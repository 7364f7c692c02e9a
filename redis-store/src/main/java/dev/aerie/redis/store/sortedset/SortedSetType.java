package dev.aerie.redis.store.sortedset;

import dev.aerie.redis.api.bytes.Doubles;
import dev.aerie.redis.api.setting.Setting;
import dev.aerie.redis.api.type.Digest;
import dev.aerie.redis.api.value.SortedSetValue;
import dev.aerie.redis.api.value.Type;
import dev.aerie.redis.api.value.Value;
import dev.aerie.redis.store.keyspace.InlineEncoding;
import dev.aerie.redis.store.keyspace.KeyHandle;
import dev.aerie.redis.store.keyspace.RecordLayout;
import dev.aerie.redis.store.keyspace.StoreContext;
import dev.aerie.redis.store.keyspace.ValueType;
import dev.aerie.redis.store.keyspace.ValueView;
import dev.aerie.redis.store.listpack.Listpacks;
import dev.aerie.redis.store.memory.Memory;
import dev.aerie.redis.store.rdb.RdbFlavour;
import dev.aerie.redis.store.rdb.ValueDecoder;

/** The sorted set type: its two encodings, and the settings that choose between them. */
public final class SortedSetType implements ValueType {
    /** What a pair can take beyond its member's bytes: the score, and the framing of both. */
    private static final int MAX_PAIR_OVERHEAD_BYTES = Doubles.MAX_BYTES + 12;

    /** Above this, the element count overflows a listpack's header. */
    private static final int MAX_PACKED_MEMBERS = Short.MAX_VALUE;

    private final Memory memory;
    private final InlineEncoding packed;
    private final RankTreeEncoding large;
    private final Setting<Long> maxPackedEntries;
    private final Setting<Long> maxPackedValue;

    public SortedSetType(StoreContext context) {
        memory = context.memory();
        context.statistics().addCollectionType(Type.SORTED_SET, "zsets");
        packed = context.register(new ListpackSortedSetEncoding(memory));
        large = context.register(new RankTreeEncoding(context));
        maxPackedEntries =
                Setting.ofLong("zset-max-listpack-entries", 128, 0, Long.MAX_VALUE)
                        .alias("zset-max-ziplist-entries")
                        .summary("The most members that a packed sorted set has.")
                        .declareIn(context.settings());
        maxPackedValue =
                Setting.ofMemory("zset-max-listpack-value", 64, 0, Long.MAX_VALUE)
                        .alias("zset-max-ziplist-value")
                        .summary("The longest member that a packed sorted set has, in bytes.")
                        .declareIn(context.settings());
    }

    @Override
    public boolean provides(Type<?> type) {
        return type == Type.SORTED_SET;
    }

    @Override
    public ValueView createView(Type<?> type, KeyHandle handle) {
        return new SortedSetView(handle, this, memory, packed, large);
    }

    @Override
    public boolean decodes(int code, RdbFlavour flavour) {
        return SortedSetDecoder.decodes(code);
    }

    @Override
    public ValueDecoder createDecoder() {
        return new SortedSetDecoder();
    }

    @Override
    public void digest(Value value, Digest digest) {
        var set = (SortedSetValue) value;
        for (var cursor = set.ascending(0, set.size()); cursor.next(); ) {
            // Adding zero drops the sign of -0, which only the tree encoding keeps.
            digest.add(cursor.member())
                    .add(Double.doubleToLongBits(cursor.score() + 0.0))
                    .endItem();
        }
    }

    /**
     * Whether so many members may be packed. The record must have capacity for every score to grow
     * to its longest, so that changing one never has to convert the set.
     *
     * @param memberBytes at least the length of all members together
     */
    boolean fitsPacked(long size, int longestMemberBytes, long memberBytes) {
        return size <= Math.min(maxPackedEntries.get(), MAX_PACKED_MEMBERS)
                && longestMemberBytes <= maxPackedValue.get()
                && Listpacks.EMPTY_BYTES + memberBytes + size * MAX_PAIR_OVERHEAD_BYTES
                        <= RecordLayout.MAX_VALUE_BYTES;
    }
}
