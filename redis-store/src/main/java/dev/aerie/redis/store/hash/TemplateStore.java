package dev.aerie.redis.store.hash;

import static dev.aerie.redis.api.value.Value.NO_DEADLINE;

import dev.aerie.redis.api.Args;
import dev.aerie.redis.api.Errors;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.value.HashValue;
import dev.aerie.redis.api.value.Type;
import dev.aerie.redis.store.keyspace.KeyHandle;
import dev.aerie.redis.store.keyspace.StoreContext;
import dev.aerie.redis.store.snapshot.ValueSnapshot;
import dev.aerie.redis.store.spi.HashTemplates;
import dev.aerie.redis.store.unordered.ListpackLimits;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * Writes template hashes. Each is stored inline in its record and has a bounded size, so it needs
 * neither a sliced snapshot nor lazy free. A larger hash is a plain hash table.
 */
final class TemplateStore implements HashTemplates {
    static final int MAX_FIELDS = 16_384;

    /** The limit on a hash's encoded names, and that on its encoded values. */
    static final int MAX_BYTES = 1 << 20;

    final TemplateRegistry registry;
    final TemplateSettings settings;
    final TemplateEncoding compactEncoding;
    final TemplateEncoding arrayEncoding;

    // Scratch space for one operation. Its size is bounded by the limits above.
    final StringList names = new StringList();
    final StringList values = new StringList();
    private final StringList sortedNames = new StringList();

    private final StoreContext context;
    private final ListpackLimits limits;

    TemplateStore(StoreContext context, ListpackLimits limits) {
        this.context = context;
        this.limits = limits;
        registry = new TemplateRegistry(context);
        settings = new TemplateSettings(context.settings());
        compactEncoding = context.register(new TemplateCompactEncoding(context, registry));
        arrayEncoding = context.register(new TemplateArrayEncoding(context, registry));
        context.addRelocator(registry::relocateTemplates);
    }

    /**
     * Gives the key of {@code handle} a hash of the held template {@code id}, as one write. Returns
     * false, and changes nothing, if the hash exceeds the limits.
     *
     * @param asArray whether to use the array layout even if the values fit the compact one
     */
    boolean tryWrite(
            KeyHandle handle,
            int id,
            IntFunction<Bytes> source,
            boolean asArray,
            long expirationTime) {
        int fieldCount = registry.getFieldCount(id);
        if (fieldCount > MAX_FIELDS || registry.getEncodedBytes(id) > MAX_BYTES) {
            return false;
        }
        TemplateEncoding encoding = compactEncoding;
        long length =
                asArray || !limits.allowsCount(fieldCount)
                        ? Long.MAX_VALUE
                        : encoding.computeLength(fieldCount, source, getMaxCompactValueBytes());
        if (length > MAX_BYTES) {
            encoding = arrayEncoding;
            length = encoding.computeLength(fieldCount, source, MAX_BYTES);
        }
        if (length > MAX_BYTES) {
            return false;
        }
        handle.reserve(length);
        encoding.fill(
                handle.replace(encoding, (int) length, expirationTime), id, fieldCount, source);
        return true;
    }

    int getMaxCompactValueBytes() {
        return (int)
                Math.min(limits.maxElementBytes().get(), TemplateCompactEncoding.MAX_VALUE_BYTES);
    }

    /** As above, for the template of {@code sorted}. The key keeps its TTL. */
    boolean tryWrite(
            KeyHandle handle, StringList sorted, IntFunction<Bytes> source, boolean asArray) {
        int id = registry.acquire(sorted);
        try {
            return tryWrite(handle, id, source, asArray, handle.expirationTime());
        } finally {
            registry.releaseHold(id);
        }
    }

    /** Whether {@link #names} and {@link #values} fit the listpack of a plain hash. */
    boolean fitListpack() {
        for (int index = 0; index < names.size(); index++) {
            if (!limits.allows(names.get(index), 0) || !limits.allows(values.get(index), 0)) {
                return false;
            }
        }
        return limits.allowsCount(names.size());
    }

    /**
     * Copies the rest of {@code fields} to {@link #names} and {@link #values}. Returns false if
     * they exceed the limits.
     */
    boolean tryCollect(HashValue.Cursor fields) {
        names.clear();
        values.clear();
        while (fields.next()) {
            if (fields.field().length() > MAX_BYTES - names.encodedBytes()
                    || fields.value().length() > MAX_BYTES - values.encodedBytes()) {
                return false;
            }
            names.add(fields.field());
            values.add(fields.value());
        }
        return true;
    }

    /** Converts the plain hash of {@code handle}, which has just been {@link #tryCollect}ed. */
    void convertCollected(KeyHandle handle, boolean asArray) {
        int[] order = names.sortIndexes();
        sortedNames.clear();
        Arrays.stream(order).forEach(index -> sortedNames.add(names.get(index)));
        handle.runUncounted(
                () -> tryWrite(handle, sortedNames, index -> values.get(order[index]), asArray));
    }

    /** Returns the first template record of a snapshot, which tells a loader not to convert. */
    List<ValueSnapshot> beginSnapshot() {
        int id = registry.beginSnapshot();
        if (id == TemplateRegistry.NO_TEMPLATE) {
            return List.of();
        }
        registry.markSaved(id);
        return List.of(sink -> {
            sink.write(compactEncoding.createDefinition(id));
            sink.end();
            return true;
        });
    }

    @Override
    public Fieldset prepare(List<Bytes> fieldNames) {
        // Two copies on the heap, and the template.
        context.budget()
                .reserve(3 * fieldNames.stream().mapToLong(name -> name.length() + 16L).sum());
        var listed = new StringList();
        fieldNames.forEach(listed::add);
        int[] order = listed.sortIndexes();
        var sorted = new StringList();
        for (int index : order) {
            sorted.add(listed.get(index));
            if (!sorted.endsAscending()) {
                throw Errors.of("duplicate field name in fieldset");
            }
        }
        return new PreparedFieldset(registry.acquire(sorted), order);
    }

    @Override
    public long templateCount() {
        return registry.templateCount();
    }

    @Override
    public long keyCount() {
        return registry.totalKeyCount();
    }

    @Override
    public long usedBytes() {
        return registry.usedBytes();
    }

    /**
     * As a function, it returns the values of the write that is running, in the template's order.
     */
    private final class PreparedFieldset implements Fieldset, IntFunction<Bytes> {
        private final int id;

        /** For each of the template's fields, its index in the client's order. */
        private final int[] order;

        private @Nullable Args args;
        private int firstValue;

        PreparedFieldset(int id, int[] order) {
            this.id = id;
            this.order = order;
        }

        @Override
        public int fieldCount() {
            return order.length;
        }

        @Override
        public List<Bytes> getNames() {
            context.budget().reserve(registry.getEncodedBytes(id) + 64L * order.length);
            TemplateNames sorted = registry.getNames(id, new TemplateNames(context));
            var copies = new Bytes[order.length];
            for (int index = 0; index < order.length; index++) {
                copies[order[index]] = Bytes.copyOf(sorted.get(index));
            }
            return List.of(copies);
        }

        @Override
        public boolean tryWrite(HashValue hash, Args args, int firstValue) {
            KeyHandle handle = ((HashView) hash).handle();
            Type<?> formerType = hash.type();
            this.args = args;
            this.firstValue = firstValue;
            try {
                if (!TemplateStore.this.tryWrite(
                        handle, id, this, /* asArray= */ false, NO_DEADLINE)) {
                    return false;
                }
            } finally {
                this.args = null;
            }
            handle.publishOverwrite(formerType);
            if (handle.needsSubkeys()) {
                for (var fields = hash.fields(); fields.next(); ) {
                    hash.addSubkey(Bytes.copyOf(fields.field()));
                }
            }
            return true;
        }

        @Override
        public Bytes apply(int index) {
            return Objects.requireNonNull(args).arg(firstValue + order[index]);
        }

        @Override
        public void close() {
            registry.releaseHold(id);
        }
    }
}
