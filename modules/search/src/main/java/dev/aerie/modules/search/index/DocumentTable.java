package dev.aerie.modules.search.index;

import dev.aerie.modules.search.storage.BlockHeap;
import dev.aerie.modules.search.storage.BytesColumn;
import dev.aerie.modules.search.storage.BytesTable;
import dev.aerie.modules.search.storage.IdAllocator;
import dev.aerie.modules.search.storage.LongColumn;
import dev.aerie.modules.search.storage.OrderedIndex;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.bytes.BytesView;
import org.jspecify.annotations.Nullable;

/**
 * The keys of an index, each with a dense id that it keeps until it leaves the index. Ids are
 * reused, so a query that has paused tells its documents from later ones by their versions.
 */
public final class DocumentTable {
    private final BytesTable keys;
    private final LongColumn creationVersions;
    private final LongColumn changeVersions;

    /** Each score's bits, XOR those of the default score. */
    private final LongColumn scores;

    private final long defaultScoreBits;
    private final BytesColumn payloads;
    private final LongColumn expirationTimes;
    private final OrderedIndex expirationQueue;
    private long version;

    DocumentTable(BlockHeap heap, double defaultScore) {
        keys = new BytesTable(heap);
        creationVersions = new LongColumn(heap.getMemory());
        changeVersions = new LongColumn(heap.getMemory());
        scores = new LongColumn(heap.getMemory());
        defaultScoreBits = Double.doubleToRawLongBits(defaultScore);
        payloads = new BytesColumn(heap);
        expirationTimes = new LongColumn(heap.getMemory());
        expirationQueue = new OrderedIndex(heap.getMemory(), Integer::compare);
    }

    /** Returns the ids in use, which the caller must not change. */
    public IdAllocator getIds() {
        return keys.getIds();
    }

    public int size() {
        return keys.getIds().size();
    }

    /** Returns the document of {@code key}, or {@link BytesTable#ABSENT}. */
    public int find(Bytes key) {
        return keys.find(key);
    }

    /** Points {@code view} at the key of {@code document}. It is valid until the index changes. */
    public Bytes getKey(int document, BytesView view) {
        return keys.get(document, view);
    }

    public double getScore(int document) {
        return Double.longBitsToDouble(scores.get(document) ^ defaultScoreBits);
    }

    public @Nullable Bytes getPayload(int document) {
        return payloads.get(document, new BytesView());
    }

    /** Returns a number that grows with every change to the index. */
    public long getVersion() {
        return version;
    }

    /** Returns whether {@code document} has had its present key since {@code earlierVersion}. */
    public boolean hasExistedSince(int document, long earlierVersion) {
        return keys.getIds().contains(document) && creationVersions.get(document) <= earlierVersion;
    }

    /**
     * Returns whether the key of {@code document} has been overwritten after {@code
     * earlierVersion}.
     */
    public boolean hasChangedSince(int document, long earlierVersion) {
        return changeVersions.get(document) > earlierVersion;
    }

    /** Returns a document whose key or field expires by {@code unixMillis}, or {@code ABSENT}. */
    int findExpiring(long unixMillis) {
        if (expirationQueue.getFirstKey() > unixMillis) {
            return BytesTable.ABSENT;
        }
        OrderedIndex.Cursor first = expirationQueue.seek(Long.MIN_VALUE, 0);
        return first.next() ? first.getId() : BytesTable.ABSENT;
    }

    /** Adds {@code key} or marks it as changed, and returns its document. */
    int put(Bytes key) {
        int document = keys.find(key);
        if (document == BytesTable.ABSENT) {
            document = keys.add(key);
            creationVersions.set(document, ++version);
        } else {
            changeVersions.set(document, ++version);
        }
        return document;
    }

    void setAttributes(int document, double score, @Nullable Bytes payload) {
        scores.set(document, Double.doubleToRawLongBits(score) ^ defaultScoreBits);
        payloads.set(document, payload);
    }

    /** Sets when the document must be read again; {@code Long.MAX_VALUE} means never. */
    void setExpirationTime(int document, long unixMillis) {
        long previous = expirationTimes.get(document) ^ Long.MAX_VALUE;
        if (previous != unixMillis) {
            expirationQueue.remove(previous, document);
            expirationTimes.set(document, unixMillis ^ Long.MAX_VALUE);
            if (unixMillis != Long.MAX_VALUE) {
                expirationQueue.add(unixMillis, document);
            }
        }
    }

    void remove(int document) {
        version++;
        setAttributes(document, Double.longBitsToDouble(defaultScoreBits), null);
        setExpirationTime(document, Long.MAX_VALUE);
        creationVersions.set(document, 0);
        changeVersions.set(document, 0);
        keys.remove(document);
    }
}
