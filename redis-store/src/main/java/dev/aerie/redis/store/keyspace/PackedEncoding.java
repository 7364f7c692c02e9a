package dev.aerie.redis.store.keyspace;

import dev.aerie.redis.api.bytes.ByteSource;
import dev.aerie.redis.api.value.Type;
import dev.aerie.redis.store.listpack.Listpacks;
import dev.aerie.redis.store.memory.Memory;
import dev.aerie.redis.store.memory.OffHeapBytes;
import dev.aerie.redis.store.rdb.RdbValueOutput;
import dev.aerie.redis.store.snapshot.CommandOutput;
import dev.aerie.redis.store.snapshot.ValuePart;
import dev.aerie.redis.store.snapshot.ValueSink;

/** An inline encoding that has the layout of an RDB string, so that saving a value is a copy. */
public abstract class PackedEncoding extends InlineEncoding {
    private final int rdbType;
    private final OffHeapBytes value;
    private final Listpacks listpacks;
    private final ValuePart part =
            new ValuePart() {
                @Override
                public void writeRdb(RdbValueOutput out) {
                    PackedEncoding.this.writeRdb(value, out);
                }

                @Override
                public void writeCommands(CommandOutput out) {
                    PackedEncoding.this.writeCommands(value, out);
                }
            };

    protected PackedEncoding(
            Memory memory, Type<?> type, String name, int rdbType, int emptyLength) {
        super(type, name, emptyLength);
        this.rdbType = rdbType;
        this.value = new OffHeapBytes(memory);
        this.listpacks = new Listpacks(memory);
    }

    /** Returns the element count of the listpack at {@code address}. */
    protected final int countListpackElements(long address) {
        return listpacks.count(address);
    }

    protected void writeRdb(ByteSource packed, RdbValueOutput out) {
        out.writeHeader(rdbType);
        out.writeString(packed);
    }

    protected abstract void writeCommands(ByteSource packed, CommandOutput out);

    @Override
    protected void write(long address, int length, ValueSink sink) {
        value.wrap(address, length);
        sink.write(part);
        sink.end();
    }
}
