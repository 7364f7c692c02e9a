package dev.aerie.redis.store.set;

import static dev.aerie.redis.api.value.Value.NO_DEADLINE;

import dev.aerie.redis.api.bytes.ByteSource;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.value.Type;
import dev.aerie.redis.store.memory.Memory;
import dev.aerie.redis.store.rdb.RdbFlavour;
import dev.aerie.redis.store.snapshot.CommandOutput;
import dev.aerie.redis.store.unordered.ExpiringListpackEncoding;
import dev.aerie.redis.store.unordered.SavedExpirationTimes;

/** A set in its key's record, as a listpack of member and expiration time. */
final class ListpackExSetEncoding extends ExpiringListpackEncoding {
    private static final Bytes PXAT = Bytes.of("PXAT");
    private static final Bytes MEMBERS = Bytes.of("MEMBERS");

    ListpackExSetEncoding(Memory memory) {
        super(memory, Type.SET, ListpackSet.COLUMNS, SetRdbTypes.LISTPACK_EX, SetRdbTypes.SET);
    }

    @Override
    protected int getRdbVersion(RdbFlavour flavour, boolean hasMemberExpiration) {
        return SetRdbTypes.getVersion(hasMemberExpiration);
    }

    @Override
    protected void writeRowCommands(
            Bytes member, Bytes value, long expirationTime, CommandOutput out) {
        writeMemberCommand(member, expirationTime, out);
    }

    /** Writes SADD or, if the member has a TTL, SADDEX. */
    static void writeMemberCommand(ByteSource member, long expirationTime, CommandOutput out) {
        if (expirationTime == NO_DEADLINE) {
            out.beginCommand("SADD", 1);
        } else {
            out.beginCommand("SADDEX", 5);
            out.writeArgument(PXAT);
            SavedExpirationTimes.writeArgument(expirationTime, out);
            out.writeArgument(MEMBERS);
            out.writeArgument(1);
        }
        out.writeArgument(member);
    }
}
