package dev.aerie.redis.store.stream;

import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.value.IdempotenceInfo;
import dev.aerie.redis.api.value.MutableStreamId;
import dev.aerie.redis.api.value.StreamId;
import dev.aerie.redis.store.keyspace.StoreContext;
import java.util.Collection;
import java.util.List;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** The state of idempotent XADD in one stream: its settings, counters and producers. */
final class StreamProducers {
    static final int DEFAULT_DURATION_SECONDS = 100;
    static final int DEFAULT_MAX_SIZE = 100;

    /** The {@link #getInfo} of a stream that has no such state. */
    static final IdempotenceInfo UNUSED =
            new IdempotenceInfo(DEFAULT_DURATION_SECONDS, DEFAULT_MAX_SIZE, 0, 0, 0, 0);

    private static final int HEAP_BYTES = 144;

    /** A {@link ProducerLog} with its map entry, but not its name's bytes. */
    private static final int PRODUCER_HEAP_BYTES = 144;

    private static final int SLICE_PRODUCERS = 64;

    final StreamAllocator blocks;

    private final StoreContext context;
    private final ProducerSweeper sweeper;
    private final TreeMap<Bytes, ProducerLog> logs = new TreeMap<>();
    private final MutableStreamId foundId = new MutableStreamId();
    private final int durationSeconds;
    private final int maxSize;
    private long trackedCount;
    private long addedCount;
    private long duplicateCount;

    /**
     * The result of the last lookup, since XADD records an IID right after it has looked for it.
     */
    private @Nullable ProducerLog recentLog;

    /** Takes the settings and the two cumulative counters from {@code info}. */
    StreamProducers(
            StoreContext context,
            ProducerSweeper sweeper,
            StreamAllocator blocks,
            IdempotenceInfo info) {
        this.context = context;
        this.sweeper = sweeper;
        this.blocks = blocks;
        durationSeconds = info.durationSeconds();
        maxSize = info.maxSize();
        setCounters(info.addedCount(), info.duplicateCount());
        blocks.addHeapBytes(HEAP_BYTES);
    }

    IdempotenceInfo getInfo() {
        return new IdempotenceInfo(
                durationSeconds, maxSize, logs.size(), trackedCount, addedCount, duplicateCount);
    }

    void setCounters(long added, long duplicates) {
        addedCount = added;
        duplicateCount = duplicates;
    }

    void countDuplicate() {
        duplicateCount++;
    }

    /**
     * Returns the entry ID of {@code iid}, valid until the next call, or null if it is not tracked.
     */
    @Nullable StreamId findEntryId(Bytes producer, Bytes iid) {
        ProducerLog log = findLog(producer);
        if (log == null || removeExpired(log)) {
            return null;
        }
        long record = log.findRecord(iid, hashIid(iid));
        if (record == ProducerLog.NONE) {
            return null;
        }
        log.readEntryId(record, foundId);
        return foundId;
    }

    void add(Bytes producer, Bytes iid, StreamId entryId) {
        addedCount++;
        ProducerLog existing = findLog(producer);
        ProducerLog log = existing != null ? existing : new ProducerLog(this, producer.copy());
        int countBefore = log.getCount();
        log.add(iid, hashIid(iid), entryId, maxSize);
        trackedCount += log.getCount() - countBefore;
        if (existing == null) {
            register(log);
        }
    }

    boolean isExpired(StreamId entryId) {
        return ProducerLog.isExpired(entryId.millis(), getCutoffMillis());
    }

    boolean hasProducer(Bytes producer) {
        return logs.containsKey(producer);
    }

    /**
     * Evicts the expired IIDs of {@code log}, and returns whether that has removed the producer.
     */
    boolean removeExpired(ProducerLog log) {
        int countBefore = log.getCount();
        log.removeExpired(getCutoffMillis());
        trackedCount += log.getCount() - countBefore;
        if (log.getCount() > 0) {
            return false;
        }
        remove(log);
        return true;
    }

    List<ProducerLog.Frozen> freeze() {
        return logs.values().stream().map(ProducerLog::freeze).toList();
    }

    StreamProducers copy(StreamAllocator targetBlocks) {
        var copy = new StreamProducers(context, sweeper, targetBlocks, getInfo());
        for (ProducerLog log : logs.values()) {
            var duplicate = new ProducerLog(copy, log.name);
            duplicate.copyFrom(log);
            copy.register(duplicate);
        }
        copy.trackedCount = trackedCount;
        return copy;
    }

    Collection<ProducerLog> getLogs() {
        return logs.values();
    }

    /** Frees a slice of the producers, and returns whether none is left. */
    boolean freeSlice() {
        for (int i = 0; i < SLICE_PRODUCERS && !logs.isEmpty(); i++) {
            remove(logs.firstEntry().getValue());
        }
        if (logs.isEmpty()) {
            blocks.addHeapBytes(-HEAP_BYTES);
        }
        return logs.isEmpty();
    }

    private @Nullable ProducerLog findLog(Bytes producer) {
        if (recentLog == null || !recentLog.name.equals(producer)) {
            recentLog = logs.get(producer);
        }
        return recentLog;
    }

    private void register(ProducerLog log) {
        logs.put(log.name, log);
        sweeper.add(log);
        blocks.addHeapBytes(PRODUCER_HEAP_BYTES + (long) log.name.length());
    }

    private void remove(ProducerLog log) {
        recentLog = null;
        logs.remove(log.name);
        sweeper.remove(log);
        log.free();
        blocks.addHeapBytes(-PRODUCER_HEAP_BYTES - (long) log.name.length());
    }

    private int hashIid(Bytes iid) {
        return (int) context.hasher().hash(iid);
    }

    private long getCutoffMillis() {
        return context.now() - TimeUnit.SECONDS.toMillis(durationSeconds);
    }
}
