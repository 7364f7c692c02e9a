package dev.aerie.redis.store.keyspace;

import dev.aerie.redis.store.rdb.RdbValueOutput;
import dev.aerie.redis.store.snapshot.CommandOutput;
import dev.aerie.redis.store.snapshot.ValuePart;
import dev.aerie.redis.store.snapshot.ValueSink;

/** Presents the header and the members of a {@link MemberTable} as parts of a value. */
final class MemberWriter implements ValuePart {
    private final MemberFormat format;
    private long member;

    MemberWriter(MemberFormat format) {
        this.format = format;
    }

    void writeHeader(long memberCount, ValueSink sink) {
        sink.write(
                ValuePart.of(
                        out -> format.writeRdbHeader(memberCount, out),
                        out -> out.expectItems(memberCount)));
    }

    /** Returns the member at {@code address} as a part, valid until the next call. */
    ValuePart wrap(long address) {
        member = address;
        return this;
    }

    @Override
    public void writeRdb(RdbValueOutput out) {
        format.writeRdb(member, out);
    }

    @Override
    public void writeCommands(CommandOutput out) {
        format.writeCommands(member, out);
    }
}
