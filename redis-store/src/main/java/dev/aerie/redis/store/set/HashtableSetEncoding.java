package dev.aerie.redis.store.set;

import dev.aerie.redis.api.bytes.ByteSource;
import dev.aerie.redis.api.value.Type;
import dev.aerie.redis.store.keyspace.MemberFormat;
import dev.aerie.redis.store.keyspace.MemberTable;
import dev.aerie.redis.store.memory.Memory;
import dev.aerie.redis.store.memory.OffHeapBytes;
import dev.aerie.redis.store.rdb.RdbFlavour;
import dev.aerie.redis.store.rdb.RdbValueOutput;
import dev.aerie.redis.store.snapshot.CommandOutput;
import dev.aerie.redis.store.unordered.HashtableEncoding;
import dev.aerie.redis.store.unordered.SavedExpirationTimes;

/** A set as a hash table of members without a payload. */
final class HashtableSetEncoding extends HashtableEncoding {
    private final MemberTable members;
    private final OffHeapBytes memberBytes;
    private final MemberFormat persistentFormat = new PersistentFormat();
    private final MemberFormat expiringFormat = new ExpiringFormat();

    HashtableSetEncoding(MemberTable members, Memory memory) {
        super(Type.SET, members);
        this.members = members;
        this.memberBytes = new OffHeapBytes(memory);
    }

    @Override
    protected int getRdbVersion(RdbFlavour flavour, boolean hasMemberExpiration) {
        return SetRdbTypes.getVersion(hasMemberExpiration);
    }

    @Override
    protected MemberFormat getFormat(long root) {
        return members.index().expiringSize(root) > 0 ? expiringFormat : persistentFormat;
    }

    private ByteSource getBytes(long member) {
        return memberBytes.wrap(members.keyAddress(member), members.keyLength(member));
    }

    private final class PersistentFormat implements MemberFormat {
        @Override
        public void writeRdbHeader(long memberCount, RdbValueOutput out) {
            out.writeHeader(SetRdbTypes.SET);
            out.writeLength(memberCount);
        }

        @Override
        public void writeRdb(long member, RdbValueOutput out) {
            out.writeString(getBytes(member));
        }

        @Override
        public void writeCommands(long member, CommandOutput out) {
            out.beginItem("SADD", 1);
            out.writeArgument(getBytes(member));
        }
    }

    private final class ExpiringFormat implements MemberFormat {
        @Override
        public void writeRdbHeader(long memberCount, RdbValueOutput out) {
            out.writeHeader(SetRdbTypes.METADATA);
            SavedExpirationTimes.writeBase(out);
            out.writeLength(memberCount);
        }

        @Override
        public void writeRdb(long member, RdbValueOutput out) {
            SavedExpirationTimes.writeOffset(members.expirationTime(member), out);
            out.writeString(getBytes(member));
        }

        @Override
        public void writeCommands(long member, CommandOutput out) {
            ListpackExSetEncoding.writeMemberCommand(
                    getBytes(member), members.expirationTime(member), out);
        }
    }
}
