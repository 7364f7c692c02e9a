package dev.aerie.modules.search.index;

import dev.aerie.modules.search.storage.BytesTable;
import dev.aerie.modules.search.support.WorkBudget;
import dev.aerie.redis.api.Db;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.value.Type;
import dev.aerie.redis.api.value.Value;
import java.util.ArrayDeque;

/**
 * Brings an index up to date with what no write reports: the keys that existed before it, and keys
 * and fields that have expired but are still stored. All methods take database 0.
 */
public final class IndexSynchronizer {
    private static final int KEYS_PER_STEP = 16;

    /** More than the usual cost of indexing a key, so that a few slow ones end a slice. */
    private static final int UNITS_PER_KEY = 2_000;

    private final SearchIndex index;
    private final ArrayDeque<Bytes> pendingKeys = new ArrayDeque<>();
    private boolean hasUnscannedKeys;
    private long cursor;
    private long scannedKeyCount;

    IndexSynchronizer(SearchIndex index) {
        this.index = index;
    }

    /** Starts to index all existing keys, from the beginning. */
    public void startScan() {
        hasUnscannedKeys = true;
        cursor = 0;
        scannedKeyCount = 0;
    }

    public boolean isScanning() {
        return hasUnscannedKeys || !pendingKeys.isEmpty();
    }

    /** Returns the scanned fraction of the database. */
    public double getProgress(Db db) {
        return isScanning()
                ? Math.min(0.99, (double) scannedKeyCount / (double) Math.max(1, db.size()))
                : 1;
    }

    /** Continues the scan, and returns whether it is complete. */
    public boolean continueScan(Db db, WorkBudget budget) {
        while (isScanning() && !budget.isExhausted()) {
            Bytes key = pendingKeys.poll();
            if (key != null) {
                refreshKey(db, key);
                budget.spend(UNITS_PER_KEY);
            } else {
                cursor = db.scan(cursor, KEYS_PER_STEP, (found, _) -> collectKey(found));
                hasUnscannedKeys = cursor != 0;
                budget.spend(KEYS_PER_STEP * 10);
            }
        }
        return !isScanning();
    }

    /** Removes what has expired from the index, and returns whether nothing of that is left. */
    public boolean removeExpired(Db db, WorkBudget budget) {
        DocumentTable documents = index.getDocuments();
        // A key or a field is live in the millisecond of its expiration time.
        for (int document;
                (document = documents.findExpiring(db.now() - 1)) != BytesTable.ABSENT; ) {
            if (!budget.spend(UNITS_PER_KEY)) {
                return false;
            }
            refreshKey(db, index.getKey(document));
            if (documents.findExpiring(db.now() - 1) == document) {
                return true; // a replayed command sees expired keys
            }
        }
        return true;
    }

    private void collectKey(Bytes key) {
        scannedKeyCount++;
        if (index.getDefinition().rule().coversKey(key)) {
            pendingKeys.add(key.copy());
        }
    }

    private void refreshKey(Db db, Bytes key) {
        // Expiring a field notifies the index, which must not happen in the middle of an update.
        try (Value value = db.open(key, Type.ANY, Db.Access.INSPECT)) {
            if (value.type() == Type.HASH && value.as(Type.HASH).hasFieldDeadlines()) {
                value.as(Type.HASH).removeExpired();
            }
            index.update(value);
        }
    }
}
