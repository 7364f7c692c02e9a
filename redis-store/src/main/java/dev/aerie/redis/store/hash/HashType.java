package dev.aerie.redis.store.hash;

import dev.aerie.redis.api.bytes.BytesBuilder;
import dev.aerie.redis.api.setting.Setting;
import dev.aerie.redis.api.type.AuxiliaryData;
import dev.aerie.redis.api.type.Digest;
import dev.aerie.redis.api.value.HashValue;
import dev.aerie.redis.api.value.Type;
import dev.aerie.redis.api.value.Value;
import dev.aerie.redis.store.keyspace.IndirectEncoding;
import dev.aerie.redis.store.keyspace.InlineEncoding;
import dev.aerie.redis.store.keyspace.KeyHandle;
import dev.aerie.redis.store.keyspace.StoreContext;
import dev.aerie.redis.store.keyspace.ValueType;
import dev.aerie.redis.store.keyspace.ValueView;
import dev.aerie.redis.store.listpack.Listpacks;
import dev.aerie.redis.store.rdb.RdbFlavour;
import dev.aerie.redis.store.rdb.ValueDecoder;
import dev.aerie.redis.store.snapshot.ValueSnapshot;
import dev.aerie.redis.store.spi.HashTemplates;
import dev.aerie.redis.store.unordered.ListpackLimits;
import java.util.List;

/** The hash type: its encodings, and the settings that limit the listpack encodings. */
public final class HashType implements ValueType {
    final StoreContext context;
    final Listpacks listpacks;
    final HashFieldTable fields;
    final ListpackLimits limits;
    final InlineEncoding listpackEncoding;
    final InlineEncoding listpackExEncoding;
    final IndirectEncoding hashtableEncoding;
    final TemplateStore templates;

    public HashType(StoreContext context) {
        this.context = context;
        context.statistics().addCollectionType(Type.HASH, "hashes");
        listpacks = new Listpacks(context.memory());
        fields = new HashFieldTable(context);
        limits =
                new ListpackLimits(
                        Setting.ofLong("hash-max-listpack-entries", 512, 0, Long.MAX_VALUE)
                                .alias("hash-max-ziplist-entries")
                                .summary("The most fields that a hash keeps packed.")
                                .declareIn(context.settings()),
                        Setting.ofMemory("hash-max-listpack-value", 64, 0, Long.MAX_VALUE)
                                .alias("hash-max-ziplist-value")
                                .summary("The longest field or value that a hash keeps packed.")
                                .declareIn(context.settings()));
        listpackEncoding = context.register(new ListpackHashEncoding(context.memory()));
        listpackExEncoding = context.register(new ListpackExHashEncoding(context.memory()));
        hashtableEncoding = context.register(new HashtableHashEncoding(fields, context.memory()));
        templates = new TemplateStore(context, limits);
    }

    public HashTemplates templates() {
        return templates;
    }

    @Override
    public boolean provides(Type<?> type) {
        return type == Type.HASH;
    }

    @Override
    public ValueView createView(Type<?> type, KeyHandle handle) {
        return new HashView(handle, this);
    }

    @Override
    public boolean decodes(int code, RdbFlavour flavour) {
        return HashRdbTypes.contains(code, flavour);
    }

    @Override
    public ValueDecoder createDecoder() {
        return new HashLoader(this);
    }

    @Override
    public List<ValueSnapshot> freezeAuxiliaryRecords(AuxiliaryData.Position position) {
        return position == AuxiliaryData.Position.BEFORE_KEYS
                ? templates.beginSnapshot()
                : List.of();
    }

    @Override
    public void digest(Value value, Digest digest) {
        var hash = (HashValue) value;
        var field = new BytesBuilder();
        for (var cursor = hash.fields(); cursor.next(); ) {
            digest.add(field.clear().append(cursor.field())).add(cursor.value());
            boolean hasTtl = hash.hasFieldDeadlines() && hash.deadline(field) != Value.NO_DEADLINE;
            digest.add(hasTtl ? 1 : 0).endItem();
        }
    }
}
