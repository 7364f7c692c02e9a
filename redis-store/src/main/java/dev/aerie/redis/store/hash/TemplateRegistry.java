package dev.aerie.redis.store.hash;

import static dev.aerie.redis.api.value.Value.NO_DEADLINE;

import dev.aerie.redis.api.bytes.ByteSource;
import dev.aerie.redis.store.keyspace.MemberTable;
import dev.aerie.redis.store.keyspace.StoreContext;
import dev.aerie.redis.store.memory.Allocator;
import dev.aerie.redis.store.memory.OffHeapBytes;
import java.util.Arrays;

/**
 * The templates of one store. A template is an item whose key is its sorted field names, encoded as
 * RDB strings, so equal sets of names are found by one lookup and saving one is a copy.
 *
 * <pre>
 * payload: field count (4) | id (4) | keys (8) | holds (4) | snapshot number (4) | {@link TemplateNames}
 * </pre>
 *
 * Hashes refer to a template by its id, so it can move. It is freed with its last key or hold.
 */
final class TemplateRegistry extends MemberTable {
    static final int NO_TEMPLATE = -1;

    private static final int FIELD_COUNT = 0;
    private static final int ID = 4;
    private static final int KEY_COUNT = 8;
    private static final int HOLD_COUNT = 16;
    private static final int SNAPSHOT_NUMBER = 20;
    private static final int TABLES = 24;
    private static final int MIN_ID_CAPACITY = 16;

    private final StoreContext context;
    private final TemplateNames createdNames;

    /** By id: the template's address or, for a free id, -2 minus the next free id. */
    private long[] items = {};

    /** The root of the index, or 0 while there is no template. */
    private long root;

    private int idCount;
    private int firstFreeId = NO_TEMPLATE;
    private int snapshotNumber;
    private long totalKeyCount;
    private long itemBytes;

    TemplateRegistry(StoreContext context) {
        super(context);
        this.context = context;
        createdNames = new TemplateNames(context);
    }

    @Override
    protected int payloadBytes(long payload) {
        return TABLES + TemplateNames.getTableBytes(memory.getInt(payload + FIELD_COUNT));
    }

    long templateCount() {
        return root == 0 ? 0 : index().size(root);
    }

    long totalKeyCount() {
        return totalKeyCount;
    }

    long usedBytes() {
        return root == 0 ? 0 : itemBytes + index().bytes(root) + (long) items.length * Long.BYTES;
    }

    /**
     * Finds or creates the template of {@code sortedNames}, {@link #hold}s it and returns its id.
     */
    int acquire(StringList sortedNames) {
        if (root == 0) {
            root = index().create(1);
        }
        long hash = hash(sortedNames.getEncoded());
        long item = index().find(root, hash, sortedNames.getEncoded());
        int id = item != 0 ? memory.getInt(payload(item) + ID) : create(sortedNames, hash);
        hold(id);
        return id;
    }

    private int create(StringList names, long hash) {
        int id = allocateId();
        long item =
                add(
                        root,
                        hash,
                        names.getEncoded(),
                        NO_DEADLINE,
                        TABLES + TemplateNames.getTableBytes(names.size()));
        long payload = payload(item);
        memory.fill(payload, TABLES, 0);
        memory.putInt(payload + FIELD_COUNT, names.size());
        memory.putInt(payload + ID, id);
        memory.putInt(payload + SNAPSHOT_NUMBER, snapshotNumber);
        items[id] = item;
        getNames(id, createdNames).writeTables(names);
        itemBytes += Allocator.roundUp(bytes(item));
        return id;
    }

    private int allocateId() {
        if (firstFreeId != NO_TEMPLATE) {
            int id = firstFreeId;
            firstFreeId = (int) (-2 - items[id]);
            return id;
        }
        if (idCount == items.length) {
            resizeIdTable(Math.max(2 * idCount, MIN_ID_CAPACITY));
        }
        return idCount++;
    }

    private void resizeIdTable(int capacity) {
        context.addHeapBytes(((long) capacity - items.length) * Long.BYTES);
        items = Arrays.copyOf(items, capacity);
    }

    /** Keeps a template for a fieldset, a load or a write, until {@link #releaseHold}. */
    void hold(int id) {
        memory.addInt(payload(items[id]) + HOLD_COUNT, 1);
    }

    void releaseHold(int id) {
        memory.addInt(payload(items[id]) + HOLD_COUNT, -1);
        freeIfUnused(id);
    }

    void addKey(int id) {
        memory.addLong(payload(items[id]) + KEY_COUNT, 1);
        totalKeyCount++;
    }

    void removeKey(int id) {
        totalKeyCount--;
        if (memory.addLong(payload(items[id]) + KEY_COUNT, -1) == 0) {
            freeIfUnused(id);
        }
    }

    private void freeIfUnused(int id) {
        long item = items[id];
        if (getKeyCount(id) > 0 || memory.getInt(payload(item) + HOLD_COUNT) > 0) {
            return;
        }
        itemBytes -= Allocator.roundUp(bytes(item));
        remove(root, hashOf(item), item);
        items[id] = -2L - firstFreeId;
        firstFreeId = id;
        if (index().size(root) == 0) {
            long emptyRoot = root;
            context.lazyFreeQueue().free(() -> freeSlice(emptyRoot));
            root = 0;
            idCount = 0;
            firstFreeId = NO_TEMPLATE;
            resizeIdTable(0);
        }
    }

    private long getKeyCount(int id) {
        return memory.getLong(payload(items[id]) + KEY_COUNT);
    }

    long getBytesPerKey(int id) {
        return bytes(items[id]) / getKeyCount(id);
    }

    int getFieldCount(int id) {
        return memory.getInt(payload(items[id]) + FIELD_COUNT);
    }

    /** Returns the length of {@link #getEncodedNames}. */
    int getEncodedBytes(int id) {
        return keyLength(items[id]);
    }

    /** Returns all names, as RDB strings. */
    ByteSource getEncodedNames(int id, OffHeapBytes window) {
        return window.wrap(keyAddress(items[id]), keyLength(items[id]));
    }

    /** Points {@code view} at the names of template {@code id}. */
    TemplateNames getNames(int id, TemplateNames view) {
        long payload = payload(items[id]);
        return view.wrap(
                keyAddress(items[id]), payload + TABLES, memory.getInt(payload + FIELD_COUNT));
    }

    /**
     * Makes every template count as unsaved. Returns one that has a key, or {@link #NO_TEMPLATE}.
     */
    int beginSnapshot() {
        snapshotNumber++;
        for (int id = 0; totalKeyCount > 0 && id < idCount; id++) {
            if (items[id] > 0 && getKeyCount(id) > 0) {
                return id;
            }
        }
        return NO_TEMPLATE;
    }

    /** Marks a template as saved by the running snapshot, and returns whether it was not before. */
    boolean markSaved(int id) {
        long address = payload(items[id]) + SNAPSHOT_NUMBER;
        boolean wasUnsaved = memory.getInt(address) != snapshotNumber;
        memory.putInt(address, snapshotNumber);
        return wasUnsaved;
    }

    /**
     * Compacts a slice of the templates. The first cursor, and that after the last slice, are 0.
     */
    long relocateTemplates(long cursor) {
        if (root == 0) {
            return 0;
        }
        if (cursor == 0) {
            root = index().relocateRoot(root);
        }
        return relocateSlice(
                root, cursor, (_, moved) -> items[memory.getInt(payload(moved) + ID)] = moved);
    }
}
