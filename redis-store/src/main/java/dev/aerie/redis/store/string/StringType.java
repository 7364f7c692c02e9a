package dev.aerie.redis.store.string;

import dev.aerie.redis.api.type.Digest;
import dev.aerie.redis.api.value.StringValue;
import dev.aerie.redis.api.value.Type;
import dev.aerie.redis.api.value.Value;
import dev.aerie.redis.store.keyspace.InlineEncoding;
import dev.aerie.redis.store.keyspace.KeyHandle;
import dev.aerie.redis.store.keyspace.StoreContext;
import dev.aerie.redis.store.keyspace.ValueType;
import dev.aerie.redis.store.keyspace.ValueView;
import dev.aerie.redis.store.rdb.RdbFlavour;
import dev.aerie.redis.store.rdb.RdbInput;
import dev.aerie.redis.store.rdb.ValueDecoder;

/**
 * The string type. Numbers are stored as text too, since most are read more often than they are
 * incremented. The encoding that Redis would report is derived from the content and its history.
 */
public final class StringType implements ValueType {
    static final int RDB_STRING = 0;

    private final StoreContext context;
    private final InlineEncoding inlineEncoding;
    private final InlineEncoding editedInlineEncoding;
    private final LargeStringEncoding largeStrings;

    public StringType(StoreContext context) {
        this.context = context;
        context.statistics().addByteType(Type.STRING, "strings");
        inlineEncoding = context.register(new InlineStringEncoding(context.memory(), false));
        editedInlineEncoding = context.register(new InlineStringEncoding(context.memory(), true));
        largeStrings = context.register(new LargeStringEncoding(context));
    }

    @Override
    public boolean provides(Type<?> type) {
        return type == Type.STRING;
    }

    @Override
    public ValueView createView(Type<?> type, KeyHandle handle) {
        return new StringView(handle, context, inlineEncoding, editedInlineEncoding, largeStrings);
    }

    @Override
    public boolean decodes(int code, RdbFlavour flavour) {
        return code == RDB_STRING;
    }

    @Override
    public ValueDecoder createDecoder() {
        return new ValueDecoder() {
            @Override
            public Type<?> beginValue(int rdbType, RdbFlavour flavour, RdbInput in) {
                return Type.STRING;
            }

            @Override
            public boolean decodeStep(RdbInput in, Value value) {
                ((StringValue) value)
                        .set(in.readString(new RdbInput.StringHolder()), Value.NO_DEADLINE);
                return true;
            }
        };
    }

    @Override
    public void digest(Value value, Digest digest) {
        digest.add((StringValue) value).endItem();
    }
}
