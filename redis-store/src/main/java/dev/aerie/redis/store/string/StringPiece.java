package dev.aerie.redis.store.string;

import dev.aerie.redis.api.bytes.ByteSource;
import dev.aerie.redis.store.rdb.RdbValueOutput;
import dev.aerie.redis.store.snapshot.CommandOutput;
import dev.aerie.redis.store.snapshot.ValuePart;

/** The {@code bytes} at {@code offset} of a string of {@code totalLength} bytes. */
record StringPiece(ByteSource bytes, int offset, int totalLength) implements ValuePart {
    @Override
    public void writeRdb(RdbValueOutput out) {
        if (offset == 0) {
            out.writeHeader(StringType.RDB_STRING);
            out.beginString(totalLength);
        }
        out.writeRaw(bytes);
    }

    @Override
    public void writeCommands(CommandOutput out) {
        if (offset == 0) {
            out.beginCommand("SET", 1);
            out.beginArgument(totalLength);
        }
        out.writeArgumentPiece(bytes);
    }
}
