package dev.aerie.redis.store.hash;

import dev.aerie.redis.api.bytes.ByteSource;
import dev.aerie.redis.api.value.Type;
import dev.aerie.redis.store.keyspace.PackedEncoding;
import dev.aerie.redis.store.listpack.ListpackReader;
import dev.aerie.redis.store.listpack.Listpacks;
import dev.aerie.redis.store.memory.Memory;
import dev.aerie.redis.store.snapshot.CommandOutput;

/** A hash in its key's record, as a listpack of fields and values. */
final class ListpackHashEncoding extends PackedEncoding {
    ListpackHashEncoding(Memory memory) {
        super(memory, Type.HASH, "listpack", HashRdbTypes.LISTPACK, Listpacks.EMPTY_BYTES);
    }

    @Override
    protected long getSize(long address, int length) {
        return countListpackElements(address) / 2;
    }

    @Override
    protected void writeCommands(ByteSource packed, CommandOutput out) {
        new ListpackReader().writeItems(packed, "HSET", 2, out);
    }
}
