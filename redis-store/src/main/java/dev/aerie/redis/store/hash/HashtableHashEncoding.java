package dev.aerie.redis.store.hash;

import dev.aerie.redis.api.value.Type;
import dev.aerie.redis.store.keyspace.MemberFormat;
import dev.aerie.redis.store.memory.Memory;
import dev.aerie.redis.store.memory.OffHeapBytes;
import dev.aerie.redis.store.rdb.RdbFlavour;
import dev.aerie.redis.store.rdb.RdbValueOutput;
import dev.aerie.redis.store.snapshot.CommandOutput;
import dev.aerie.redis.store.unordered.HashtableEncoding;
import dev.aerie.redis.store.unordered.SavedExpirationTimes;

/** A hash as a {@link HashFieldTable}. */
final class HashtableHashEncoding extends HashtableEncoding {
    private final HashFieldTable fields;
    private final OffHeapBytes nameBytes;
    private final OffHeapBytes valueBytes;
    private final MemberFormat persistentFormat = new PersistentFormat();
    private final MemberFormat expiringFormat = new ExpiringFormat();

    HashtableHashEncoding(HashFieldTable fields, Memory memory) {
        super(Type.HASH, fields);
        this.fields = fields;
        nameBytes = new OffHeapBytes(memory);
        valueBytes = new OffHeapBytes(memory);
    }

    @Override
    protected int getRdbVersion(RdbFlavour flavour, boolean hasMemberExpiration) {
        return HashRdbTypes.getVersion(flavour, hasMemberExpiration);
    }

    @Override
    protected MemberFormat getFormat(long root) {
        return fields.index().expiringSize(root) > 0 ? expiringFormat : persistentFormat;
    }

    private void writePair(long field, RdbValueOutput out) {
        out.writeString(fields.name(field, nameBytes));
        out.writeString(fields.value(field, valueBytes));
    }

    private final class PersistentFormat implements MemberFormat {
        @Override
        public void writeRdbHeader(long fieldCount, RdbValueOutput out) {
            out.writeHeader(HashRdbTypes.HASH);
            out.writeLength(fieldCount);
        }

        @Override
        public void writeRdb(long field, RdbValueOutput out) {
            writePair(field, out);
        }

        @Override
        public void writeCommands(long field, CommandOutput out) {
            out.beginItem("HSET", 2);
            out.writeArgument(fields.name(field, nameBytes));
            out.writeArgument(fields.value(field, valueBytes));
        }
    }

    private final class ExpiringFormat implements MemberFormat {
        @Override
        public void writeRdbHeader(long fieldCount, RdbValueOutput out) {
            if (out.flavour() == RdbFlavour.VALKEY) {
                out.writeHeader(HashRdbTypes.METADATA_PRE_GA);
            } else {
                out.writeHeader(HashRdbTypes.METADATA);
                SavedExpirationTimes.writeBase(out);
            }
            out.writeLength(fieldCount);
        }

        @Override
        public void writeRdb(long field, RdbValueOutput out) {
            if (out.flavour() == RdbFlavour.VALKEY) {
                writePair(field, out);
                out.writeFixed(fields.expirationTime(field), Long.BYTES);
            } else {
                SavedExpirationTimes.writeOffset(fields.expirationTime(field), out);
                writePair(field, out);
            }
        }

        @Override
        public void writeCommands(long field, CommandOutput out) {
            ListpackExHashEncoding.writeFieldCommands(
                    fields.name(field, nameBytes),
                    fields.value(field, valueBytes),
                    fields.expirationTime(field),
                    out);
        }
    }
}
