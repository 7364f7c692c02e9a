package dev.aerie.redis.store.set;

import dev.aerie.redis.api.setting.Setting;
import dev.aerie.redis.api.type.Digest;
import dev.aerie.redis.api.value.SetValue;
import dev.aerie.redis.api.value.Type;
import dev.aerie.redis.api.value.Value;
import dev.aerie.redis.store.keyspace.IndirectEncoding;
import dev.aerie.redis.store.keyspace.InlineEncoding;
import dev.aerie.redis.store.keyspace.KeyHandle;
import dev.aerie.redis.store.keyspace.MemberTable;
import dev.aerie.redis.store.keyspace.StoreContext;
import dev.aerie.redis.store.keyspace.ValueType;
import dev.aerie.redis.store.keyspace.ValueView;
import dev.aerie.redis.store.listpack.Listpacks;
import dev.aerie.redis.store.rdb.RdbFlavour;
import dev.aerie.redis.store.rdb.ValueDecoder;
import dev.aerie.redis.store.unordered.ListpackLimits;

/** The set type: its encodings, and the settings at which a set is converted to the next one. */
public final class SetType implements ValueType {
    final StoreContext context;
    final Listpacks listpacks;
    final MemberTable members;
    final Setting<Long> maxIntsetEntries;
    final ListpackLimits limits;
    final InlineEncoding intsetEncoding;
    final InlineEncoding listpackEncoding;
    final InlineEncoding listpackExEncoding;
    final IndirectEncoding hashtableEncoding;

    public SetType(StoreContext context) {
        this.context = context;
        context.statistics().addCollectionType(Type.SET, "sets");
        listpacks = new Listpacks(context.memory());
        members =
                new MemberTable(context) {
                    @Override
                    protected int payloadBytes(long payload) {
                        return 0;
                    }
                };
        maxIntsetEntries =
                Setting.ofLong("set-max-intset-entries", 512, 0, Long.MAX_VALUE)
                        .summary("The most members that a set of integers keeps in a sorted array.")
                        .declareIn(context.settings());
        limits =
                new ListpackLimits(
                        Setting.ofLong("set-max-listpack-entries", 128, 0, Long.MAX_VALUE)
                                .summary("The most members that a set keeps packed.")
                                .declareIn(context.settings()),
                        Setting.ofLong("set-max-listpack-value", 64, 0, Long.MAX_VALUE)
                                .summary("The longest member that a set keeps packed.")
                                .declareIn(context.settings()));
        intsetEncoding = context.register(PackedSetEncoding.ofIntsets(context.memory()));
        listpackEncoding = context.register(PackedSetEncoding.ofListpacks(context.memory()));
        listpackExEncoding = context.register(new ListpackExSetEncoding(context.memory()));
        hashtableEncoding = context.register(new HashtableSetEncoding(members, context.memory()));
    }

    @Override
    public boolean provides(Type<?> type) {
        return type == Type.SET;
    }

    @Override
    public ValueView createView(Type<?> type, KeyHandle handle) {
        return new SetView(handle, this);
    }

    @Override
    public boolean decodes(int code, RdbFlavour flavour) {
        return SetRdbTypes.contains(code, flavour);
    }

    @Override
    public ValueDecoder createDecoder() {
        return new SetDecoder();
    }

    @Override
    public void digest(Value value, Digest digest) {
        for (var cursor = ((SetValue) value).members(); cursor.next(); ) {
            digest.add(cursor.member());
            if (cursor.memberDeadline() != Value.NO_DEADLINE) {
                digest.add(1);
            }
            digest.endItem();
        }
    }
}
