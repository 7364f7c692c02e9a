package dev.aerie.redis.store.hash;

import dev.aerie.redis.api.bytes.ByteSource;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.store.keyspace.KeyHandle;
import dev.aerie.redis.store.unordered.MemberIterator;
import org.jspecify.annotations.Nullable;

/**
 * A hash in a {@link TemplateEncoding}. A position is the index of a field in its template. Adding
 * or removing a field rewrites the hash for another template, in O(N).
 */
final class TemplateHash implements HashStorage {
    private final KeyHandle handle;

    private final TemplateStore templates;
    private final TemplateRegistry registry;
    private final TemplateNames fieldNames;
    private final TemplateEncoding.ValueCursor cursor;

    // What has been read from the record, valid while the handle has this version.
    private long version = -1;
    private TemplateEncoding encoding;

    private int fieldCount;

    TemplateHash(KeyHandle handle, HashType valueType) {
        this.handle = handle;

        templates = valueType.templates;
        registry = templates.registry;
        encoding = templates.compactEncoding;
        fieldNames = new TemplateNames(valueType.context);
        cursor = new TemplateEncoding.ValueCursor(valueType.context.memory());
    }

    /** Prepares this storage for the handle's current value, which has {@code current} encoding. */
    TemplateHash refresh(TemplateEncoding current) {
        if (version != handle.version()) {
            version = handle.version();
            encoding = current;
            fieldCount =
                    registry.getNames(current.getReference(handle.address()), fieldNames).size();
            cursor.reset();
        }
        return this;
    }

    boolean isArray() {
        return encoding == templates.arrayEncoding;
    }

    @Override
    public long size() {
        return fieldCount;
    }

    @Override
    public long find(Bytes field) {
        return fieldNames.find(field);
    }

    @Override
    public ByteSource field(long position) {
        return fieldNames.get((int) position);
    }

    @Override
    public ByteSource value(long position) {
        return encoding.getValue(handle.address(), fieldCount, (int) position, cursor);
    }

    @Override
    public void startIteration(MemberIterator iterator) {
        iterator.startArray(fieldCount);
    }

    /** Returns false, and changes nothing, if {@code value} makes the hash exceed the limits. */
    boolean tryUpdate(int index, Bytes value) {
        // The old value's length is only read near the limit.
        int freeBytes = TemplateStore.MAX_BYTES - handle.length();
        if (value.length() > freeBytes && value.length() - value(index).length() > freeBytes) {
            return false;
        }
        if (isArray() || value.length() <= templates.getMaxCompactValueBytes()) {
            encoding.replaceValue(handle, fieldCount, index, value);
            return true;
        }
        return tryRewrite(index, index + 1, Bytes.copyOf(field(index)), value);
    }

    /** As {@link #tryUpdate}, for a new {@code field}. */
    boolean tryInsert(Bytes field, Bytes value) {
        int index = fieldNames.findInsertionIndex(field);
        return Math.max(field.length(), value.length()) <= TemplateStore.MAX_BYTES
                && tryRewrite(index, index, field, value);
    }

    /** Returns false, and changes nothing, if {@code index} is the only field. */
    boolean tryRemove(int index) {
        return fieldCount > 1 && tryRewrite(index, index + 1, null, Bytes.EMPTY);
    }

    /** Replaces the fields from index {@code from} up to {@code to} by {@code field}, if any. */
    private boolean tryRewrite(int from, int to, @Nullable Bytes field, Bytes value) {
        StringList names = templates.names.clear();
        StringList values = templates.values.clear();
        copyFields(0, from);
        if (field != null) {
            names.add(field);
            values.add(value);
        }
        copyFields(to, fieldCount);
        return templates.tryWrite(handle, names, values::get, isArray());
    }

    /** Copies all fields to the scratch lists of {@link TemplateStore}. */
    void copyAllFields() {
        templates.names.clear();
        templates.values.clear();
        copyFields(0, fieldCount);
    }

    private void copyFields(int from, int to) {
        for (int index = from; index < to; index++) {
            templates.names.add(field(index));
            templates.values.add(value(index));
        }
    }
}
