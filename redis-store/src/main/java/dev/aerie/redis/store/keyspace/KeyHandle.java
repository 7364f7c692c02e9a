package dev.aerie.redis.store.keyspace;

import static dev.aerie.redis.api.value.Value.NO_DEADLINE;

import dev.aerie.redis.api.KeyEvent;
import dev.aerie.redis.api.bytes.ByteSource;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.host.KeyspaceObserver.Cause;
import dev.aerie.redis.api.value.Type;
import dev.aerie.redis.api.value.Value;
import dev.aerie.redis.store.listpack.ResizableBlock;
import dev.aerie.redis.store.memory.OffHeapBytes;
import dev.aerie.redis.store.spi.KeyspaceListener;
import dev.aerie.redis.store.spi.MemberExpiry;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * An open key, and the only entry point for writes: it saves the old value for a snapshot before
 * the first change, and reports the change when it closes. As a {@link ResizableBlock} it is the
 * packed value in its record.
 */
public final class KeyHandle extends WriteTracker implements ResizableBlock {
    /** The index slot, header and rounding of one element, at most. */
    static final int ELEMENT_OVERHEAD_BYTES = 48;

    /** A view's buffer is kept between commands up to this size. */
    private static final int MAX_RETAINED_COPY_BYTES = 64 * 1024;

    static final int TYPE_ID_COUNT =
            1 + Math.max(Type.MODULE_ID, Type.STORED.stream().mapToInt(Type::id).max().orElse(0));

    final HandleEvents events;

    private final int position;
    private final KeyspaceListener listener;
    private final OffHeapBytes offHeapBytes;
    private final @Nullable ValueView[] builtInViews = new ValueView[TYPE_ID_COUNT];
    private @Nullable IdentityHashMap<Type<?>, ValueView> moduleViews;

    /** The view of {@link #moduleViews} that was used last, and its type. */
    private @Nullable ValueView lastModuleView;

    private @Nullable Type<?> lastModuleType;

    private int database;

    private boolean open;

    private @Nullable Runnable closeAction;

    KeyHandle(KeyHandleStack stack, int position, StoreContext context, KeyspaceListener listener) {
        super(stack, context);
        this.position = position;
        this.listener = listener;
        this.events = new HandleEvents(this, listener);
        this.offHeapBytes = new OffHeapBytes(memory);
    }

    void open(
            int database,
            @Nullable KeyTable table,
            Bytes key,
            long hash,
            long record,
            boolean writable) {
        this.database = database;
        this.table = table;
        this.key = key;
        this.hash = hash;
        open = true;
        isUncounted = false;
        resetWrites(writable);
        loadRecord(record);
    }

    ValueView getView(Type<?> type) {
        ValueView view = builtInViews[type.id()];
        if (view == null && type == lastModuleType) {
            view = lastModuleView;
        }
        return view != null ? view : findOrCreateView(type);
    }

    private ValueView findOrCreateView(Type<?> type) {
        if (type.id() != Type.MODULE_ID) {
            ValueView view = stack.createView(type, this);
            builtInViews[type.id()] = view;
            return view;
        }
        if (moduleViews == null) {
            moduleViews = new IdentityHashMap<>();
        }
        ValueView view = moduleViews.get(type);
        if (view == null) {
            view = stack.createView(type, this);
            moduleViews.put(type, view);
        }
        lastModuleType = type;
        lastModuleView = view;
        return view;
    }

    /**
     * Points a handle from {@link KeyHandleStack#createInspector} at the record at {@code address},
     * or at none for 0. The returned view is valid until the next write to the store.
     */
    public ValueView inspect(long address) {
        invalidate();
        loadRecord(address);
        return getView(type());
    }

    /** Whether a module's callback is running, during which the store must not change. */
    public boolean isInCallback() {
        return context.isInCallback();
    }

    /** Opens this key again for an observer, without expiring it or counting an access. */
    ValueView openReadOnly() {
        KeyHandle reader = stack.push();
        reader.open(database, table, key, hash, record, false);
        return reader.getView(type());
    }

    /** Returns a function that opens this key for reading later, as a missing key after a flush. */
    public Supplier<Value> createReopener() {
        KeyTable owner = Objects.requireNonNull(table);
        int ownerDatabase = database;
        Bytes name = key.copy();
        long nameHash = hash;
        return () -> {
            KeyHandle reader = stack.push();
            reader.open(
                    ownerDatabase,
                    owner,
                    name,
                    nameHash,
                    owner.isDiscarded() ? 0 : owner.find(name),
                    false);
            return reader.getView(reader.type());
        };
    }

    /** Whether any client could receive the subkeys of this handle's next event. */
    public boolean needsSubkeys() {
        return events.needsSubkeys();
    }

    /** Whether this is a temporary value, which belongs to no key. */
    public boolean isScratch() {
        return table == null;
    }

    /**
     * Runs {@code action} once when the handle closes, before a change is reported. A pending
     * action of another view runs now, since the value has changed its type.
     */
    public void runBeforeClose(Runnable action) {
        if (closeAction != action) {
            runCloseAction();
            closeAction = action;
        }
    }

    private void runCloseAction() {
        Runnable action = closeAction;
        if (action != null) {
            closeAction = null;
            action.run();
        }
    }

    int database() {
        return database;
    }

    /** Follows this handle's keys to {@code newDatabase}, after SWAPDB. */
    void setDatabase(int newDatabase) {
        database = newDatabase;
    }

    /** Makes this a handle on the same key of {@code newTable}, since its table is discarded. */
    void rebind(KeyTable newTable) {
        invalidate();
        isUncounted = false;
        table = newTable;
        loadRecord(newTable.find(key));
    }

    StoreContext context() {
        return context;
    }

    boolean isOpen() {
        return open;
    }

    public Bytes key() {
        return key;
    }

    public ByteSource inlineBytes() {
        return offHeapBytes.wrap(valueAddress, length);
    }

    /**
     * Reserves memory for an element of {@code bytes}. It may abort the command, so it must precede
     * {@link #beforeWrite} and every allocation that the value does not reference yet.
     */
    public void reserve(long bytes) {
        context.budget().reserve(bytes + ELEMENT_OVERHEAD_BYTES);
    }

    /** As {@link #reserve}, before {@code bytes} are copied into a view's heap buffer. */
    public void reserveHeapCopy(int bytes) {
        if (bytes > MAX_RETAINED_COPY_BYTES) {
            stack.markOversized();
            reserve(bytes);
        }
    }

    /** Whether a key has been written through this handle, which is reported when it closes. */
    boolean hasUnreportedWrites() {
        return open && table != null && hasWrites();
    }

    /**
     * Reports fields that were {@link #runUncounted} removed, and deletes the key if it is empty.
     */
    public void reportExpiredMembers(List<Bytes> members, MemberExpiry expiry) {
        Type<?> formerType = type();
        boolean emptied = isEmpty();
        if (emptied) {
            discard();
        }
        if (table != null) {
            listener.onMembersExpired(database, key, members, expiry, emptied);
            context.observers().notifyKeyChanged(this, formerType, Cause.EXPIRATION);
        }
    }

    /**
     * Gives the key a new value, creating the key if need be, and returns the address at which the
     * caller must write it. The old value is freed.
     */
    public long replace(Encoding newEncoding, int newLength, long expirationTime) {
        recordWrite();
        boolean isInPlace =
                newEncoding == encoding
                        && newLength == length
                        && newEncoding instanceof InlineEncoding
                        && !(newEncoding instanceof ReferencingEncoding)
                        && !records.hasMemberExpiration(record)
                        && expirationTime == expirationTime();
        if (!isInPlace || newEncoding.type() != Type.STRING) { // a string's size is its length
            uncountKey();
        }
        return isInPlace
                ? valueAddress
                : rewrite(newEncoding, newLength, expirationTime, NO_DEADLINE);
    }

    /** As {@link #replace}, but keeps the key's TTL and, unless the type changes, its members'. */
    public long convert(InlineEncoding newEncoding, int newLength) {
        beforeConversion();
        return rewrite(
                newEncoding,
                newLength,
                expirationTime(),
                getInheritedMemberExpirationTime(newEncoding));
    }

    /** As {@link #convert(InlineEncoding, int)}, for a value with this {@code body}. */
    public void convert(IndirectEncoding newEncoding, long body) {
        beforeConversion();
        memory.putLong(
                rewrite(
                        newEncoding,
                        Long.BYTES,
                        expirationTime(),
                        getInheritedMemberExpirationTime(newEncoding)),
                body);
    }

    /** As {@link #convert(InlineEncoding, int)}, and writes {@code content} as the value. */
    public void storeInline(InlineEncoding newEncoding, Bytes content) {
        memory.write(convert(newEncoding, content.length()), content);
    }

    /** Member TTLs belong to the value, so a value of another type does not inherit them. */
    private long getInheritedMemberExpirationTime(Encoding newEncoding) {
        return newEncoding.type() == type() ? memberExpirationTime() : NO_DEADLINE;
    }

    /** Switches to {@code newEncoding}, which has the same layout, and keeps the bytes or body. */
    public void changeEncoding(Encoding newEncoding) {
        beforeConversion();
        reshapeRecord(newEncoding, expirationTime(), memberExpirationTime(), 0, 0, 0);
    }

    @Override
    public long splice(int offset, int removed, int inserted) {
        beforeWrite();
        if (removed != inserted) {
            reshapeRecord(
                    requireEncoding(),
                    expirationTime(),
                    memberExpirationTime(),
                    offset,
                    removed,
                    inserted);
        }
        return valueAddress;
    }

    void setExpirationTime(long expirationTime) {
        if (record != 0) {
            beforeWrite();
            reshapeRecord(
                    requireEncoding(),
                    expirationTime == NO_DEADLINE ? expirationTime : Math.max(expirationTime, 0),
                    memberExpirationTime(),
                    0,
                    0,
                    0);
        }
    }

    /** Schedules the active expiration of the members. It does not count as a write. */
    public void setMemberExpirationTime(long memberExpirationTime) {
        if (memberExpirationTime != memberExpirationTime()) {
            uncountKey(); // the record may change its size
            reshapeRecord(requireEncoding(), expirationTime(), memberExpirationTime, 0, 0, 0);
        } else if (table != null && memberExpirationTime != NO_DEADLINE) {
            table.updateExpiration(key, hash, record, expirationTime(), memberExpirationTime);
        }
    }

    /** Sets or clears the no-evict flag of the existing key, and returns whether it changed. */
    boolean setNoEvict(boolean isNoEvict) {
        if (isNoEvict == isNoEvict()) {
            return false;
        }
        beforeWrite();
        flipNoEvict();
        return true;
    }

    boolean delete() {
        if (record == 0) {
            return false;
        }
        beforeWrite();
        events.recordDeletion(type());
        discard();
        return true;
    }

    /** Removes the key and frees its value, and notifies only a running snapshot. */
    void discard() {
        preserveForSnapshot();
        if (encoding instanceof IndirectEncoding large) {
            context.lazyFreeQueue().free(large, body());
        } else if (encoding instanceof ReferencingEncoding referencing) {
            referencing.release(referencing.getReference(valueAddress));
        }
        unlinkRecord();
    }

    /** Notifies that the current value has replaced one of {@code formerType}, if there was one. */
    public void publishOverwrite(Type<?> formerType) {
        events.publishOverwrite(formerType, type());
    }

    /** Notifies that a string has replaced a value of {@code formerType}, if there was one. */
    public void publishOverwriteByString(Type<?> formerType) {
        events.publishOverwrite(formerType, Type.STRING);
    }

    void close() {
        if (!open) {
            return;
        }
        runCloseAction();
        if (table == null) {
            if (record != 0) {
                discard();
            }
        } else if (hasWrites()) {
            reportChange();
        } else if (hasMetadataChange()) {
            listener.onMetadataChanged(database, key);
            notifyObservers();
        }
        recountKey();
        invalidate();
        events.reset();
        // A handle that is used after this reads as missing, and cannot write.
        open = false;
        disableWrites();
        record = 0;
        encoding = null;
        stack.pop(position);
    }

    private void reportChange() {
        events.publishPending();
        if (isEmpty()) {
            discard();
            listener.onKeyEvent(database, key, KeyEvent.DEL);
        }
        Type<?> type = type();
        listener.onKeyChanged(database, key, type, getChangeCount(type));
        notifyObservers();
    }

    private void notifyObservers() {
        Type<?> formerObservedType = getFormerObservedType();
        if (formerObservedType != null || isObserved()) {
            context.observers()
                    .notifyKeyChanged(
                            this,
                            Objects.requireNonNullElse(formerObservedType, Type.ANY),
                            Cause.COMMAND);
        }
    }

    boolean isEmpty() {
        return encoding instanceof InlineEncoding packed
                ? packed.isEmpty(length)
                : encoding instanceof IndirectEncoding large && large.isEmpty(body());
    }

    private Encoding requireEncoding() {
        if (encoding == null) {
            throw new IllegalStateException("The key is missing");
        }
        return encoding;
    }

    long rewrite(
            Encoding newEncoding, int newLength, long expirationTime, long memberExpirationTime) {
        if (record == 0) {
            createRecord(newEncoding, newLength, expirationTime, memberExpirationTime);
            events.publishCreation();
        } else if (encoding instanceof IndirectEncoding large) {
            long body = body();
            reshapeRecord(newEncoding, expirationTime, memberExpirationTime, 0, length, newLength);
            context.lazyFreeQueue().free(large, body);
        } else if (encoding instanceof ReferencingEncoding referencing) {
            int reference = referencing.getReference(valueAddress);
            reshapeRecord(newEncoding, expirationTime, memberExpirationTime, 0, length, newLength);
            referencing.release(reference);
        } else {
            reshapeRecord(newEncoding, expirationTime, memberExpirationTime, 0, length, newLength);
        }
        return valueAddress;
    }
}
