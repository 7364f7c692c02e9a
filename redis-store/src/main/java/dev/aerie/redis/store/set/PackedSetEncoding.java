package dev.aerie.redis.store.set;

import dev.aerie.redis.api.bytes.ByteSource;
import dev.aerie.redis.api.value.Type;
import dev.aerie.redis.store.keyspace.PackedEncoding;
import dev.aerie.redis.store.listpack.ListpackReader;
import dev.aerie.redis.store.listpack.Listpacks;
import dev.aerie.redis.store.listpack.PackedElementReader;
import dev.aerie.redis.store.memory.Memory;
import dev.aerie.redis.store.snapshot.CommandOutput;

/** A set in its key's record, as an intset or a listpack. */
final class PackedSetEncoding extends PackedEncoding {
    private final Memory memory;
    private final PackedElementReader reader;

    private PackedSetEncoding(
            Memory memory, String name, int rdbType, int emptyLength, PackedElementReader reader) {
        super(memory, Type.SET, name, rdbType, emptyLength);
        this.memory = memory;
        this.reader = reader;
    }

    static PackedSetEncoding ofIntsets(Memory memory) {
        return new PackedSetEncoding(
                memory, "intset", SetRdbTypes.INTSET, Intset.HEADER_BYTES, new IntsetReader());
    }

    static PackedSetEncoding ofListpacks(Memory memory) {
        return new PackedSetEncoding(
                memory,
                "listpack",
                SetRdbTypes.LISTPACK,
                Listpacks.EMPTY_BYTES,
                new ListpackReader());
    }

    @Override
    protected long getSize(long address, int length) {
        return reader instanceof IntsetReader
                ? memory.getInt(address + Intset.COUNT)
                : countListpackElements(address);
    }

    @Override
    protected void writeCommands(ByteSource packed, CommandOutput out) {
        reader.writeItems(packed, "SADD", 1, out);
    }
}
