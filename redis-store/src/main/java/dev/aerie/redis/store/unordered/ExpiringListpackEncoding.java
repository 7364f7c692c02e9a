package dev.aerie.redis.store.unordered;

import static dev.aerie.redis.api.value.Value.NO_DEADLINE;
import static dev.aerie.redis.store.unordered.ListpackStorage.NO_TTL;

import dev.aerie.redis.api.bytes.ByteSource;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.bytes.BytesBuilder;
import dev.aerie.redis.api.value.Type;
import dev.aerie.redis.store.keyspace.PackedEncoding;
import dev.aerie.redis.store.listpack.ListpackReader;
import dev.aerie.redis.store.listpack.Listpacks;
import dev.aerie.redis.store.memory.Memory;
import dev.aerie.redis.store.rdb.RdbValueOutput;
import dev.aerie.redis.store.snapshot.CommandOutput;

/** A set or hash in its key's record, as a {@link ListpackStorage} with expiration times. */
public abstract class ExpiringListpackEncoding extends PackedEncoding {
    private final int rdbType;
    private final int plainRdbType;
    private final int contentColumns;
    private final ListpackReader reader = new ListpackReader();
    private final BytesBuilder listpack = new BytesBuilder();

    /**
     * Creates an encoding that is saved as {@code rdbType} or, once no member has a TTL any more,
     * as the older {@code plainRdbType}.
     */
    protected ExpiringListpackEncoding(
            Memory memory, Type<?> type, int contentColumns, int rdbType, int plainRdbType) {
        super(memory, type, "listpackex", rdbType, Listpacks.EMPTY_BYTES);
        this.rdbType = rdbType;
        this.plainRdbType = plainRdbType;
        this.contentColumns = contentColumns;
    }

    @Override
    protected final long getSize(long address, int length) {
        return countListpackElements(address) / (contentColumns + 1);
    }

    /** Writes the commands that rebuild one row. {@code value} is empty in a set. */
    protected abstract void writeRowCommands(
            Bytes member, Bytes value, long expirationTime, CommandOutput out);

    /** Writes a value in which a member has a TTL, by default in Redis's flavour. */
    protected void writeExpiringRdb(Bytes rows, long earliestTime, RdbValueOutput out) {
        out.writeHeader(rdbType);
        out.writeFixed(earliestTime, Long.BYTES);
        out.writeString(rows);
    }

    @Override
    protected final void writeRdb(ByteSource packed, RdbValueOutput out) {
        reader.open(listpack.clear().append(packed));
        for (int column = 0; column < contentColumns; column++) {
            reader.next();
        }
        long earliestTime = reader.nextInteger();
        if (earliestTime == NO_TTL) {
            writeUnpacked(listpack, plainRdbType, /* withTimes= */ false, out);
        } else {
            writeExpiringRdb(listpack, earliestTime, out);
        }
    }

    /** Writes the row count and then each row, as strings and an optional eight-byte time. */
    protected final void writeUnpacked(
            Bytes rows, int code, boolean withTimes, RdbValueOutput out) {
        out.writeHeader(code);
        out.writeLength(reader.countElements(rows) / (contentColumns + 1));
        for (reader.open(rows); reader.next(); ) {
            out.writeString(reader.text());
            if (contentColumns > 1) {
                out.writeString(reader.nextText());
            }
            long expirationTime = readExpirationTime();
            if (withTimes) {
                out.writeFixed(expirationTime, Long.BYTES);
            }
        }
    }

    @Override
    protected final void writeCommands(ByteSource packed, CommandOutput out) {
        for (reader.open(listpack.clear().append(packed)); reader.next(); ) {
            Bytes member = reader.text().copy();
            Bytes value = contentColumns > 1 ? reader.nextText().copy() : Bytes.EMPTY;
            writeRowCommands(member, value, readExpirationTime(), out);
        }
    }

    private long readExpirationTime() {
        long stored = reader.nextInteger();
        return stored == NO_TTL ? NO_DEADLINE : stored;
    }
}
