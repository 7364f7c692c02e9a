package dev.aerie.redis.store.hash;

import static dev.aerie.redis.api.value.Value.NO_DEADLINE;
import static dev.aerie.redis.store.unordered.MemberIterator.NOT_FOUND;

import dev.aerie.redis.api.KeyEvent;
import dev.aerie.redis.api.Reply;
import dev.aerie.redis.api.bytes.ByteSource;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.bytes.BytesBuilder;
import dev.aerie.redis.api.value.HashValue;
import dev.aerie.redis.api.value.Type;
import dev.aerie.redis.store.keyspace.Encoding;
import dev.aerie.redis.store.keyspace.KeyHandle;
import dev.aerie.redis.store.listpack.ListpackValidator;
import dev.aerie.redis.store.listpack.Listpacks;
import dev.aerie.redis.store.spi.MemberExpiry;
import dev.aerie.redis.store.unordered.ExpiringStorage;
import dev.aerie.redis.store.unordered.MemberIterator;
import dev.aerie.redis.store.unordered.UnorderedView;
import java.util.List;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * A handle on a hash. It selects the storage for the hash's encoding, and converts between them.
 */
final class HashView extends UnorderedView implements HashValue, HashValue.Cursor {
    private static final MemberExpiry EXPIRY = new MemberExpiry("HDEL", KeyEvent.hash("hexpired"));

    /** After this many, a batch of new or deleted fields is cheaper to apply to a plain hash. */
    private static final int MAX_TEMPLATE_REWRITES = 4;

    private final HashType valueType;
    private final TemplateStore templates;
    private final ListpackHash packed;
    private final HashtableHash large;
    private final TemplateHash templated;
    private final Runnable closeAction = this::finishWrites;

    /** The storage that the cursor reads. The hash does not change while a cursor is in use. */
    private HashStorage iterated;

    // These two last until the handle closes.
    private int templateRewriteCount;
    private @Nullable Encoding suspendedTemplateEncoding;

    HashView(KeyHandle handle, HashType valueType) {
        super(handle, Type.HASH, valueType.context, valueType.fields, EXPIRY);
        this.valueType = valueType;
        templates = valueType.templates;
        packed = new ListpackHash(handle, valueType);
        large = new HashtableHash(handle, valueType);
        templated = new TemplateHash(handle, valueType);
        iterated = packed;
    }

    KeyHandle handle() {
        return handle;
    }

    @Override
    protected HashStorage storage() {
        Encoding encoding = checkedEncoding();
        return encoding instanceof TemplateEncoding current
                ? templated.refresh(current)
                : plainStorage();
    }

    @Override
    protected MemberIterator startIteration(boolean liveOnly) {
        iterated = storage();
        return super.startIteration(liveOnly);
    }

    private PlainHashStorage plainStorage() {
        return handle.encoding() == valueType.hashtableEncoding ? large : packed;
    }

    @Override
    protected ExpiringStorage convertForExpiration() {
        if (storage() == templated) {
            convertToPlain();
        }
        return plainStorage();
    }

    private long find(Bytes field) {
        return exists() ? storage().find(field) : NOT_FOUND;
    }

    @Override
    public long size() {
        return exists() ? storage().size() : 0;
    }

    @Override
    public @Nullable ByteSource get(Bytes field) {
        long found = find(field);
        if (found == NOT_FOUND) {
            return null;
        }
        HashStorage storage = storage();
        if (isExpired(storage.expirationTime(found))) {
            removeExpired(List.of(field));
            return null;
        }
        return storage.value(found);
    }

    @Override
    public boolean put(Bytes field, Bytes value, long expirationTime) {
        return putFirstOf(1, field, value, expirationTime);
    }

    @Override
    public boolean putFirstOf(long batchSize, Bytes field, Bytes value, long expirationTime) {
        if (storage() == templated) {
            return putInTemplate(batchSize, field, value, expirationTime);
        }
        boolean isNew = putPlain(batchSize, field, value, expirationTime);
        if (templates.settings.convertsOnWrite) {
            handle.runBeforeClose(closeAction);
        }
        return isNew;
    }

    private boolean putInTemplate(long batchSize, Bytes field, Bytes value, long expirationTime) {
        handle.reserve((long) field.length() + value.length());
        if (expirationTime == NO_DEADLINE || expirationTime == KEEP_DEADLINE) {
            int index = (int) templated.find(field);
            if (index >= 0
                    ? templated.tryUpdate(index, value)
                    : mayRewriteTemplate() && templated.tryInsert(field, value)) {
                return index < 0;
            }
            suspendTemplate();
        } else {
            convertToPlain();
        }
        return putPlain(batchSize, field, value, expirationTime);
    }

    /** As {@link #putFirstOf}, for a hash that has no template and is not to get one. */
    boolean putPlain(long batchSize, Bytes field, Bytes value, long expirationTime) {
        handle.reserve((long) field.length() + value.length());
        if (checkedEncoding() != valueType.hashtableEncoding) {
            ensureCapacity(batchSize, field, value);
        }
        PlainHashStorage storage = plainStorage();
        long found = storage.find(field);
        long before = found == NOT_FOUND ? NO_DEADLINE : storage.expirationTime(found);
        long after =
                expirationTime == KEEP_DEADLINE ? before : normalizeExpirationTime(expirationTime);
        if (found != NOT_FOUND) {
            storage.update(found, field, value, after);
        } else {
            storage.add(field, value, after);
        }
        if (storage == packed && !valueType.limits.allowsCount(packed.size())) {
            convertToLarge(0);
        }
        updateMemberExpirationTime(before, after);
        return found == NOT_FOUND;
    }

    @Override
    public boolean remove(Bytes field) {
        long found = find(field);
        if (found == NOT_FOUND) {
            return false;
        }
        if (storage() != templated) {
            removeAt(found, field);
        } else if (!mayRewriteTemplate() || !templated.tryRemove((int) found)) {
            suspendTemplate();
            remove(field);
        }
        return true;
    }

    /** Stores a validated {@code listpack} in a missing key, unless it exceeds the limits. */
    boolean tryStoreListpack(Bytes listpack, ListpackValidator validator) {
        boolean fits =
                valueType.limits.allows(
                        listpack, validator.elementCount() / 2, validator.longestElementBytes());
        if (fits) {
            handle.storeInline(valueType.listpackEncoding, listpack);
        }
        return fits;
    }

    private void ensureCapacity(long batchSize, Bytes field, Bytes value) {
        if (!valueType.limits.allowsCount(batchSize)
                || !valueType.limits.allows(field, handle.length())
                || !valueType.limits.allows(value, handle.length() + field.length())) {
            convertToLarge(batchSize);
        } else if (!exists()) {
            valueType.listpacks.initialize(
                    handle.convert(valueType.listpackEncoding, Listpacks.EMPTY_BYTES));
        }
    }

    private void convertToLarge(long batchSize) {
        long root = valueType.fields.index().create(Math.clamp(batchSize, (int) size(), 1 << 30));
        var fieldCopy = new BytesBuilder();
        var valueCopy = new BytesBuilder();
        for (startIteration(false); next(); ) {
            fieldCopy.clear().append(field());
            valueCopy.clear().append(value());
            valueType.fields.add(root, fieldCopy, valueCopy, storage().expirationTime(position));
        }
        handle.convert(valueType.hashtableEncoding, root);
    }

    private boolean mayRewriteTemplate() {
        handle.runBeforeClose(closeAction);
        return templateRewriteCount++ < MAX_TEMPLATE_REWRITES;
    }

    /** Makes a template hash plain until the handle closes. */
    private void suspendTemplate() {
        handle.runBeforeClose(closeAction);
        suspendedTemplateEncoding = handle.encoding();
        convertToPlain();
    }

    private void convertToPlain() {
        templated.copyAllFields();
        StringList names = templates.names;
        StringList values = templates.values;
        if (!templates.fitListpack()) {
            convertToLarge(0);
            return;
        }
        valueType.listpacks.initialize(
                handle.convert(valueType.listpackEncoding, Listpacks.EMPTY_BYTES));
        handle.runUncounted(() -> {
            for (int index = 0; index < names.size(); index++) {
                packed.add(names.get(index), values.get(index), NO_DEADLINE);
            }
        });
    }

    /** Converts to a template once, however many fields the command has written. */
    private void finishWrites() {
        Encoding suspended = suspendedTemplateEncoding;
        suspendedTemplateEncoding = null;
        templateRewriteCount = 0;
        if (handle.isScratch() || !isConvertible()) {
            return;
        }
        if (suspended != null) {
            if (templates.tryCollect(fields())) {
                templates.convertCollected(handle, suspended == templates.arrayEncoding);
            }
        } else if (templates.settings.onWrite.contains(size()) && tryCollectForTemplate()) {
            convertCollected();
        }
    }

    private boolean isConvertible() {
        Encoding encoding = handle.encoding();
        return (encoding == valueType.listpackEncoding || encoding == valueType.hashtableEncoding)
                && !hasMemberDeadlines()
                && size() > 0
                && size() <= TemplateStore.MAX_FIELDS;
    }

    /**
     * Returns whether the hash can be converted to a template and, if so, prepares {@link
     * #convertCollected}.
     */
    boolean tryCollectForTemplate() {
        // The estimate keeps each write to a hash that is too large from reading all of it.
        return isConvertible()
                && (plainStorage() == packed
                        || valueType.fields.estimateTotalBytes(handle.body())
                                <= TemplateStore.MAX_BYTES)
                && templates.tryCollect(fields());
    }

    void convertCollected() {
        templates.convertCollected(handle, /* asArray= */ plainStorage() == large);
    }

    @Override
    public Cursor fields() {
        startIteration(true);
        return this;
    }

    @Override
    public void sendAll(Reply reply) {
        if (checkedEncoding() == valueType.listpackEncoding) {
            valueType.context.listpackSender().sendAll(handle.address(), reply);
        } else {
            for (startIteration(true); next(); ) {
                reply.bulk(field());
                reply.bulk(value());
            }
        }
    }

    @Override
    public Cursor sample(long count) {
        startSample(count);
        return this;
    }

    @Override
    public Cursor draws() {
        startIteration(false).sampleWithReplacement();
        return this;
    }

    @Override
    public long scan(long cursor, long count, BiConsumer<Bytes, ByteSource> visitor) {
        long nextCursor = startScan(cursor, count);
        var name = new BytesBuilder();
        while (next()) {
            handle.reserveHeapCopy(field().length());
            visitor.accept(name.clear().append(field()), value());
        }
        return nextCursor;
    }

    @Override
    public ByteSource field() {
        return iterated.field(position);
    }

    @Override
    public ByteSource value() {
        return iterated.value(position);
    }
}
