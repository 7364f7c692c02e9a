package dev.aerie.redis.store.string;

import dev.aerie.redis.api.bytes.ByteSource;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.bytes.Longs;
import dev.aerie.redis.api.value.Type;
import dev.aerie.redis.store.keyspace.KeyHandle;
import dev.aerie.redis.store.keyspace.PackedEncoding;
import dev.aerie.redis.store.memory.Memory;
import dev.aerie.redis.store.snapshot.CommandOutput;

/** A string in its key's record. */
final class InlineStringEncoding extends PackedEncoding {
    private static final int MAX_EMBSTR_BYTES = 44;

    private final boolean isEdited;

    /** Redis reports a string that {@code isEdited} in place as raw, whatever its content. */
    InlineStringEncoding(Memory memory, boolean isEdited) {
        super(memory, Type.STRING, "raw", StringType.RDB_STRING, NEVER_EMPTY);
        this.isEdited = isEdited;
    }

    @Override
    protected long getSize(long address, int length) {
        return length;
    }

    @Override
    protected String getName(KeyHandle handle) {
        if (isEdited || handle.length() > MAX_EMBSTR_BYTES) {
            return super.getName(handle);
        }
        return Longs.isValid(Bytes.copyOf(handle.inlineBytes())) ? "int" : "embstr";
    }

    @Override
    protected void writeCommands(ByteSource string, CommandOutput out) {
        out.beginCommand("SET", 1);
        out.writeArgument(string);
    }
}
