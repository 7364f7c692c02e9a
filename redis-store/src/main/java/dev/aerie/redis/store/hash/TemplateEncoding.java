package dev.aerie.redis.store.hash;

import dev.aerie.redis.api.bytes.ByteSource;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.bytes.BytesBuilder;
import dev.aerie.redis.api.value.Type;
import dev.aerie.redis.store.keyspace.KeyHandle;
import dev.aerie.redis.store.keyspace.ReferencingEncoding;
import dev.aerie.redis.store.keyspace.StoreContext;
import dev.aerie.redis.store.memory.Memory;
import dev.aerie.redis.store.memory.OffHeapBytes;
import dev.aerie.redis.store.rdb.RdbFlavour;
import dev.aerie.redis.store.rdb.RdbValueOutput;
import dev.aerie.redis.store.rdb.RdbVersions;
import dev.aerie.redis.store.snapshot.CommandOutput;
import dev.aerie.redis.store.snapshot.ValuePart;
import dev.aerie.redis.store.snapshot.ValueSink;
import java.util.function.IntFunction;

/**
 * A hash whose record holds a template's id, in four bytes, and then the values in the order of the
 * template's names.
 *
 * <p>Both layouts are saved as Redis's array types, from which a loader selects the layout by its
 * own limits. A DUMP payload contains the names. An RDB file defines each template once, just
 * before the first hash that refers to it, so no slice of a snapshot grows with the number of
 * templates. An output whose RDB version predates templates gets a plain hash.
 */
abstract sealed class TemplateEncoding extends ReferencingEncoding
        permits TemplateCompactEncoding, TemplateArrayEncoding {
    /** The buffers for reading one hash's values, and the position after the last one read. */
    static final class ValueCursor {
        final OffHeapBytes window;
        final BytesBuilder digits = new BytesBuilder();
        int nextIndex = -1;
        int nextOffset;

        ValueCursor(Memory memory) {
            window = new OffHeapBytes(memory);
        }

        /** Must be called when the hash has changed, or is another one. */
        void reset() {
            nextIndex = -1;
        }
    }

    final Memory memory;
    private final TemplateRegistry registry;
    private final SavedHash savedHash = new SavedHash();
    private final ValueCursor savedCursor;
    private final TemplateNames savedNames;
    private final OffHeapBytes encodedNames;

    TemplateEncoding(StoreContext context, TemplateRegistry registry, String name) {
        super(Type.HASH, name);
        this.memory = context.memory();
        this.registry = registry;
        savedCursor = new ValueCursor(memory);
        savedNames = new TemplateNames(context);
        encodedNames = new OffHeapBytes(memory);
    }

    /**
     * Returns the length of a hash, or {@link Long#MAX_VALUE} if a value exceeds {@code
     * maxValueBytes}.
     */
    abstract long computeLength(int fieldCount, IntFunction<Bytes> values, int maxValueBytes);

    /** Writes all that follows the id of the hash at {@code address}. */
    abstract void fillValues(long address, int fieldCount, IntFunction<Bytes> values);

    /** Returns the value at {@code index}, as a view that belongs to {@code cursor}. */
    abstract ByteSource getValue(long address, int fieldCount, int index, ValueCursor cursor);

    abstract void replaceValue(KeyHandle handle, int fieldCount, int index, Bytes value);

    /** Writes a hash at {@code address}, and counts it as a key of template {@code id}. */
    final void fill(long address, int id, int fieldCount, IntFunction<Bytes> values) {
        memory.putInt(address, id);
        fillValues(address, fieldCount, values);
        retain(id);
    }

    @Override
    protected final int getReference(long address) {
        return memory.getInt(address);
    }

    @Override
    protected final void retain(int id) {
        registry.addKey(id);
    }

    @Override
    protected final void release(int id) {
        registry.removeKey(id);
    }

    @Override
    protected final long getSharedBytes(int id) {
        return registry.getBytesPerKey(id);
    }

    @Override
    protected final long getSize(long address, int length) {
        return registry.getFieldCount(getReference(address));
    }

    @Override
    protected final int getRdbVersion(RdbFlavour flavour, boolean hasMemberExpiration) {
        return flavour == RdbFlavour.REDIS ? RdbVersions.HASH_TEMPLATE : RdbFlavour.COMMON_VERSION;
    }

    @Override
    protected final void write(long address, int length, ValueSink sink) {
        savedHash.writeTo(sink, address, /* isPayload= */ true, /* definesTemplate= */ false);
    }

    @Override
    protected final void writeInSnapshot(long address, int length, ValueSink sink) {
        savedHash.writeTo(
                sink, address, /* isPayload= */ false, registry.markSaved(getReference(address)));
    }

    /** Returns the record that defines template {@code id} in an RDB file. */
    final ValuePart createDefinition(int id) {
        return ValuePart.of(out -> writeDefinition(id, out), _ -> {});
    }

    private void writeDefinition(int id, RdbValueOutput out) {
        if (supportsTemplates(out)) {
            out.writeFixed(
                    HashRdbTypes.TEMPLATE_OPCODE, 1); // a header would be followed by the key
            out.writeLength(id);
            writeNames(id, out);
        }
    }

    private void writeNames(int id, RdbValueOutput out) {
        out.writeLength(registry.getFieldCount(id));
        out.writeRaw(registry.getEncodedNames(id, encodedNames));
    }

    private static boolean supportsTemplates(RdbValueOutput out) {
        return out.flavour() == RdbFlavour.REDIS && out.version() >= RdbVersions.HASH_TEMPLATE;
    }

    private final class SavedHash implements ValuePart {
        private long address;
        private boolean isPayload;
        private boolean definesTemplate;

        void writeTo(ValueSink sink, long address, boolean isPayload, boolean definesTemplate) {
            this.address = address;
            this.isPayload = isPayload;
            this.definesTemplate = definesTemplate;
            sink.write(this);
            sink.end();
        }

        @Override
        public void writeRdb(RdbValueOutput out) {
            if (definesTemplate) {
                writeDefinition(getReference(address), out);
            }
            writeHash(isPayload, out);
        }

        @Override
        public void writeCommands(CommandOutput out) {
            writeHash(/* withNames= */ true, out.getRestorePayload());
        }

        private void writeHash(boolean withNames, RdbValueOutput out) {
            int id = getReference(address);
            int fieldCount = registry.getNames(id, savedNames).size();
            boolean isPlain = !supportsTemplates(out);
            if (isPlain) {
                out.writeHeader(HashRdbTypes.HASH);
                out.writeLength(fieldCount);
            } else if (withNames) {
                out.writeHeader(HashRdbTypes.TEMPLATE_ARRAY);
                out.writeLength(HashRdbTypes.NAMES_AS_STRINGS);
                writeNames(id, out);
            } else {
                out.writeHeader(HashRdbTypes.TEMPLATE_ARRAY_REFERENCE);
                out.writeLength(id);
            }
            savedCursor.reset();
            for (int index = 0; index < fieldCount; index++) {
                if (isPlain) {
                    out.writeString(savedNames.get(index));
                }
                out.writeString(getValue(address, fieldCount, index, savedCursor));
            }
        }
    }
}
