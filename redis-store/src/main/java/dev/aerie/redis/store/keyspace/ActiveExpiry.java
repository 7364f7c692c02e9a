package dev.aerie.redis.store.keyspace;

import java.util.function.Consumer;
import org.agrona.collections.LongArrayList;

/**
 * Active expiration: deletes expired keys and fields that no command accesses. It cycles through
 * each table's segments, skips those in which nothing can have expired yet, and reads only the
 * records that have a TTL.
 */
public final class ActiveExpiry {
    /** In records read. A slice ends with the segment in which this is used up. */
    private static final int SLICE_WORK = 8_000;

    private static final int REMOVAL_WORK = 8;

    /**
     * While at least one in this many of the records read has expired, more slices are worthwhile.
     */
    private static final int CONTINUE_RATIO = 20;

    private final StoreContext context;
    private final KeyHandleStack handles;
    private final DatabaseTables tables;
    private final LongArrayList expiredItems = new LongArrayList();
    private int database;
    private int examinedCount;
    private int removedCount;

    public ActiveExpiry(StoreContext context, KeyHandleStack handles, DatabaseTables tables) {
        this.context = context;
        this.handles = handles;
        this.tables = tables;
    }

    /**
     * Returns whether the slice ran out while it was still finding much to remove.
     *
     * @param failureHandler receives the exception of a key that cannot be expired; that key is
     *     retried in the next sweep
     */
    public boolean runSlice(Consumer<Throwable> failureHandler) {
        examinedCount = 0;
        removedCount = 0;
        for (int i = 0; i < tables.count(); i++) {
            KeyTable table = tables.get(database);
            boolean completed =
                    table.expiringKeyCount() + table.memberExpiringKeyCount() == 0
                            || scanTable(table, failureHandler);
            database =
                    (database + 1) % tables.count(); // one busy database must not starve the others
            if (!completed) {
                return removedCount * CONTINUE_RATIO >= examinedCount;
            }
        }
        return false;
    }

    /** Scans the table once, and returns false if the slice ended first. */
    private boolean scanTable(KeyTable table, Consumer<Throwable> failureHandler) {
        long start = table.expiryCursor;
        boolean wrapped = false;
        do {
            if (isWorkLimitReached()) {
                return false;
            }
            expireNextSegment(table, failureHandler);
            if (table.expiryCursor == 0) {
                if (wrapped) {
                    break;
                }
                wrapped = true;
            }
        } while (!wrapped || table.expiryCursor < start);
        return !isWorkLimitReached();
    }

    private void expireNextSegment(KeyTable table, Consumer<Throwable> failureHandler) {
        long cursor = table.expiryCursor;
        expiredItems.clear();
        examinedCount += 1 + table.collectExpired(cursor, context.now(), expiredItems);
        table.expiryCursor = table.nextSegment(cursor);
        boolean failed = false;
        for (int i = 0; i < expiredItems.size(); i++) {
            try {
                expireRecord(table, expiredItems.getLong(i));
            } catch (RuntimeException | VirtualMachineError e) {
                failed = true;
                failureHandler.accept(e);
            }
        }
        if (failed) {
            // The failed record may have been moved or freed, so the whole segment is rescheduled.
            expiredItems.clear();
            table.scanSegment(cursor, expiredItems);
            expiredItems.forEachLong(table::rescheduleExpiry);
        }
    }

    private void expireRecord(KeyTable table, long record) {
        if (handles.isExpired(record)) {
            handles.expireIfAllowed(database, table, record);
            removedCount++;
        } else if (isWorkLimitReached()) { // a segment's worth of large hashes would be too much
            // for one slice
            table.rescheduleExpiry(record);
        } else {
            removedCount += 1 + handles.expireMembers(database, table, record) / REMOVAL_WORK;
        }
    }

    private boolean isWorkLimitReached() {
        return examinedCount + removedCount * REMOVAL_WORK >= SLICE_WORK;
    }
}
