package dev.aerie.redis.store.sortedset;

import dev.aerie.redis.api.bytes.ByteSource;
import dev.aerie.redis.api.bytes.BytesBuilder;
import dev.aerie.redis.store.memory.OffHeapBytes;
import dev.aerie.redis.store.rdb.RdbValueOutput;
import dev.aerie.redis.store.snapshot.CommandOutput;
import dev.aerie.redis.store.snapshot.ValuePart;
import dev.aerie.redis.store.snapshot.ValueSink;

/** Presents one entry of a leaf as a part of a saved value. */
final class TreeEntryWriter implements ValuePart {
    private final LeafLayout leaves;
    private final BytesBuilder inline = new BytesBuilder();
    private final OffHeapBytes external;
    private ByteSource member = inline;
    private double score;

    TreeEntryWriter(LeafLayout leaves) {
        this.leaves = leaves;
        external = new OffHeapBytes(leaves.memory);
    }

    static void writeHeader(long size, ValueSink sink) {
        sink.write(
                ValuePart.of(
                        out -> {
                            out.writeHeader(SortedSetDecoder.RDB_ZSET_2);
                            out.writeLength(size);
                        },
                        out -> out.expectItems(size)));
    }

    /**
     * Makes this part the entry at {@code slot} of {@code leaf}, and returns its member's length.
     */
    int select(long leaf, int slot) {
        member = leaves.getMember(leaf, slot, inline, external);
        score = leaves.getScore(leaf, slot);
        return member.length();
    }

    @Override
    public void writeRdb(RdbValueOutput out) {
        out.writeString(member);
        out.writeFixed(Double.doubleToRawLongBits(score), Long.BYTES);
    }

    @Override
    public void writeCommands(CommandOutput out) {
        ListpackSortedSetEncoding.writeZaddItem(member, score, out);
    }
}
