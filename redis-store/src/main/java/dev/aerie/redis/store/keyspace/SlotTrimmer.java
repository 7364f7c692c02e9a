package dev.aerie.redis.store.keyspace;

import dev.aerie.redis.api.bytes.BytesBuilder;
import dev.aerie.redis.api.host.KeyspaceObserver.Cause;
import dev.aerie.redis.api.value.Type;
import dev.aerie.redis.store.spi.KeyspaceListener;
import dev.aerie.redis.store.spi.TrimProgress;
import java.util.ArrayDeque;
import java.util.BitSet;
import org.agrona.collections.LongArrayList;

/**
 * Deletes whole cluster slots. Their indexes are detached from the table at once, so that the slots
 * can be written again. Their keys are then reported as deleted in slices, and freed lazily.
 */
public final class SlotTrimmer {
    /** The keys that {@code detached} has taken from {@code table}. */
    private static final class Job {
        final KeyTable table;
        final KeyTable detached;
        long cursor;
        long trimmedKeys;

        Job(KeyTable table, KeyTable detached) {
            this.table = table;
            this.detached = detached;
        }
    }

    private final StoreContext context;
    private final KeyHandleStack handles;
    private final KeyspaceListener listener;
    private final ArrayDeque<Job> jobs = new ArrayDeque<>();
    private final LongArrayList found = new LongArrayList();
    private final BytesBuilder key = new BytesBuilder();
    private long completedJobs;
    private long cancelledJobs;
    private long currentJobKeys;
    private long currentJobTrimmedKeys;

    /** Keeps the compiler from dropping loads that are made only to fill the cache. */
    @SuppressWarnings("UnusedVariable")
    private int prefetchChecksum;

    public SlotTrimmer(StoreContext context, KeyHandleStack handles, KeyspaceListener listener) {
        this.context = context;
        this.handles = handles;
        this.listener = listener;
    }

    /** Removes the keys of {@code slots} from {@code table}, and returns their count. */
    public long trim(KeyTable table, BitSet slots) {
        if (slots.stream().allMatch(slot -> table.rootOfPartition(slot) == 0)) {
            return 0;
        }
        KeyTable detached = table.detachPartitions(slots);
        handles.rebindHandles(table, table);
        jobs.add(new Job(table, detached));
        return detached.size();
    }

    public TrimProgress getProgress() {
        return new TrimProgress(
                jobs.size(), completedJobs, cancelledJobs, currentJobKeys, currentJobTrimmedKeys);
    }

    /** Returns whether the keys of a trim have yet to be reported. */
    public boolean hasWork() {
        return !jobs.isEmpty();
    }

    /** Drops the jobs whose table has been flushed, which has reported all of its keys. */
    public void cancelFlushedJobs() {
        while (!jobs.isEmpty() && jobs.element().table.isDiscarded()) {
            jobs.remove().detached.discard();
            cancelledJobs++;
        }
    }

    /** Reports about {@code keyCount} trimmed keys. */
    public void runSlice(int keyCount) {
        cancelFlushedJobs();
        Job job = jobs.peek();
        if (job == null) {
            return;
        }
        found.clear();
        do {
            job.cursor = job.detached.scan(job.cursor, keyCount - found.size(), found);
        } while (job.cursor != 0 && found.size() < keyCount);
        int sum = 0;
        for (int i = 0; i < found.size(); i++) { // a tight loop lets the cache misses overlap
            sum += context.records().keyLength(found.getLong(i));
        }
        prefetchChecksum = sum;
        for (int i = 0; i < found.size(); i++) {
            reportDeletion(job.table, found.getLong(i));
        }
        job.trimmedKeys += found.size();
        currentJobKeys = job.detached.size();
        currentJobTrimmedKeys = job.trimmedKeys;
        if (job.cursor == 0) {
            jobs.remove().detached.discard();
            completedJobs++;
        }
    }

    private void reportDeletion(KeyTable table, long record) {
        context.records().key(record, key);
        long hash = context.hasher().compute(key);
        table.uncountRecord(hash, record);
        KeyHandle handle = handles.push();
        try {
            handle.open(0, table, key, hash, record, false);
            context.statistics().count(table.histograms(), handle, context.getEncoding(record), -1);
            if (handle.isObserved()) {
                // The slot may have been imported again since.
                Type<?> formerType = handle.type();
                handle.loadRecord(
                        table.isHidden(table.partitionOf(key)) ? 0 : table.find(key, hash));
                context.observers().notifyKeyChanged(handle, formerType, Cause.COMMAND);
            }
        } finally {
            handle.close();
        }
        listener.onKeyTrimmed(key);
    }
}
