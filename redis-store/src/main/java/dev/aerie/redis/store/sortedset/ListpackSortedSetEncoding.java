package dev.aerie.redis.store.sortedset;

import dev.aerie.redis.api.bytes.ByteSource;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.value.Type;
import dev.aerie.redis.store.keyspace.PackedEncoding;
import dev.aerie.redis.store.listpack.ListpackReader;
import dev.aerie.redis.store.listpack.Listpacks;
import dev.aerie.redis.store.memory.Memory;
import dev.aerie.redis.store.snapshot.CommandOutput;

/** A sorted set in its key's record, as {@link ListpackSortedSet} lays it out. */
final class ListpackSortedSetEncoding extends PackedEncoding {
    ListpackSortedSetEncoding(Memory memory) {
        super(
                memory,
                Type.SORTED_SET,
                "listpack",
                SortedSetDecoder.RDB_LISTPACK,
                Listpacks.EMPTY_BYTES);
    }

    @Override
    protected long getSize(long address, int length) {
        return countListpackElements(address) / 2;
    }

    @Override
    protected void writeCommands(ByteSource packed, CommandOutput out) {
        Bytes listpack = Bytes.copyOf(packed);
        var reader = new ListpackReader();
        out.expectItems(reader.countElements(listpack) / 2);
        for (reader.open(listpack); reader.next(); ) {
            writeZaddItem(reader.text().copy(), reader.nextScore(), out);
        }
    }

    static void writeZaddItem(ByteSource member, double score, CommandOutput out) {
        out.beginItem("ZADD", 2);
        out.writeScore(score);
        out.writeArgument(member);
    }
}
