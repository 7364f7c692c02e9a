package dev.aerie.redis.store.hash;

import static dev.aerie.redis.api.value.Value.NO_DEADLINE;

import dev.aerie.redis.api.bytes.ByteSource;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.value.Type;
import dev.aerie.redis.store.memory.Memory;
import dev.aerie.redis.store.rdb.RdbFlavour;
import dev.aerie.redis.store.rdb.RdbValueOutput;
import dev.aerie.redis.store.snapshot.CommandOutput;
import dev.aerie.redis.store.unordered.ExpiringListpackEncoding;
import dev.aerie.redis.store.unordered.SavedExpirationTimes;

/** A hash in its key's record, as a listpack of field, value and expiration time. */
final class ListpackExHashEncoding extends ExpiringListpackEncoding {
    private static final Bytes FIELDS = Bytes.of("FIELDS");

    ListpackExHashEncoding(Memory memory) {
        super(memory, Type.HASH, ListpackHash.COLUMNS, HashRdbTypes.LISTPACK_EX, HashRdbTypes.HASH);
    }

    @Override
    protected int getRdbVersion(RdbFlavour flavour, boolean hasMemberExpiration) {
        return HashRdbTypes.getVersion(flavour, hasMemberExpiration);
    }

    @Override
    protected void writeExpiringRdb(Bytes rows, long earliestTime, RdbValueOutput out) {
        if (out.flavour() == RdbFlavour.VALKEY) {
            writeUnpacked(rows, HashRdbTypes.METADATA_PRE_GA, /* withTimes= */ true, out);
        } else {
            super.writeExpiringRdb(rows, earliestTime, out);
        }
    }

    @Override
    protected void writeRowCommands(
            Bytes field, Bytes value, long expirationTime, CommandOutput out) {
        writeFieldCommands(field, value, expirationTime, out);
    }

    /** Writes HSET and, if the field has a TTL, HPEXPIREAT. */
    static void writeFieldCommands(
            ByteSource field, ByteSource value, long expirationTime, CommandOutput out) {
        out.beginCommand("HSET", 2);
        out.writeArgument(field);
        out.writeArgument(value);
        if (expirationTime != NO_DEADLINE) {
            out.beginCommand("HPEXPIREAT", 4);
            SavedExpirationTimes.writeArgument(expirationTime, out);
            out.writeArgument(FIELDS);
            out.writeArgument(1);
            out.writeArgument(field);
        }
    }
}
