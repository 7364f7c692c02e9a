package dev.aerie.redis.cluster.resharding;

import dev.aerie.ae.net.buffer.SendBuffer;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.core.disk.Disk;
import dev.aerie.redis.core.net.OutputSource;
import dev.aerie.redis.core.propagation.CommandBuffer;
import dev.aerie.redis.persistence.disk.SpoolFactory;
import dev.aerie.redis.persistence.disk.SpooledOutput;
import dev.aerie.redis.persistence.rdb.CommandSnapshotEncoder;
import dev.aerie.redis.store.rdb.RdbFlavour;
import dev.aerie.redis.store.rdb.RdbOutput;
import dev.aerie.redis.store.snapshot.SavedKey;
import dev.aerie.redis.store.snapshot.SnapshotSink;
import dev.aerie.redis.store.snapshot.ValueSink;
import java.io.IOException;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/** The output of a source's RDB channel: the keys of its snapshots, encoded as commands. */
final class SlotSnapshotOutput implements SnapshotSink, OutputSource {
    /** The scan stays this far ahead of the socket. */
    private static final long MAX_BACKLOG_BYTES = 1 << 20;

    private static final long MEMORY_BYTES = 4 << 20;

    private final SpoolFactory spools;
    private final RdbOutput mainChunk = new RdbOutput(1024, _ -> flushMainChunk());
    private final RdbOutput deferredChunk = new RdbOutput(1024, _ -> flushDeferredChunk());
    private final CommandSnapshotEncoder mainEncoder =
            new CommandSnapshotEncoder(mainChunk, RdbFlavour.REDIS, false);
    private final CommandSnapshotEncoder deferredEncoder =
            new CommandSnapshotEncoder(deferredChunk, RdbFlavour.REDIS, false);

    /** The unsent bytes, in order. New ones go to the last element. */
    private final ArrayDeque<SpooledOutput> queue = new ArrayDeque<>();

    /** With a key delay: the offsets at which sending pauses, one before each key. */
    private final ArrayDeque<Long> pauseOffsets = new ArrayDeque<>();

    /**
     * The keys that were about to change while a large value was being written, which they follow.
     */
    private @Nullable SpooledOutput deferredKeys;

    private @Nullable String error;
    private boolean isScanning;
    private boolean ignoresBackPressure;
    private boolean pausesAtKeys;
    private boolean isInsideLargeValue;
    private long keyCount;
    private long queuedBytes;
    private long sentBytes;

    SlotSnapshotOutput(SpoolFactory spools) {
        this.spools = spools;
        queue.add(new SpooledOutput(spools, MEMORY_BYTES));
    }

    /**
     * Prepares for the next snapshot. If {@code hasKeyDelay}, each key needs a {@link #releaseKey}.
     */
    void beginScan(boolean hasKeyDelay) {
        isScanning = true;
        ignoresBackPressure = false;
        pausesAtKeys = hasKeyDelay;
    }

    boolean isScanning() {
        return isScanning;
    }

    /** Adds {@code command} between two snapshots. */
    void addCommand(CommandBuffer command) {
        mainChunk.putRaw(Bytes.of(command.array()).slice(0, command.size()));
        flushMainChunk();
    }

    /** With a key delay, holds back what follows as if it were a key. */
    void addPause() {
        if (pausesAtKeys) {
            flushMainChunk();
            pauseOffsets.add(queuedBytes);
        }
    }

    boolean hasPause() {
        return !pauseOffsets.isEmpty();
    }

    void releaseKey() {
        pauseOffsets.remove();
    }

    long getReleasedKeyCount() {
        return Math.max(keyCount - pauseOffsets.size(), 0);
    }

    long getUnsentBytes() {
        return queuedBytes - sentBytes;
    }

    /** Throws if the output lacks a key. */
    void checkComplete() throws IOException {
        for (SpooledOutput output : queue) {
            IOException failure = output.failure();
            if (failure != null) {
                error = Disk.describeFailure(failure);
            }
        }
        if (error != null) {
            throw new IOException("RDB channel - Failed to send slots snapshot: " + error);
        }
    }

    void close() {
        queue.forEach(SpooledOutput::close);
        if (deferredKeys != null) {
            deferredKeys.close();
        }
    }

    @Override
    public boolean hasCapacity() {
        return ignoresBackPressure || getUnsentBytes() < MAX_BACKLOG_BYTES;
    }

    @Override
    public void disableBackPressure() {
        ignoresBackPressure = true;
    }

    @Override
    public ValueSink beginKey(SavedKey key, boolean isIncremental) {
        keyCount++;
        CommandSnapshotEncoder encoder = mainEncoder;
        if (isInsideLargeValue && mainEncoder.isInsideValue() && !isIncremental) {
            encoder = deferredEncoder;
            requireValueEnded(encoder);
        } else {
            endMainValue();
            addPause();
            isInsideLargeValue = isIncremental;
        }
        // RESTORE is the quickest for a small collection, but would stall the target on a large
        // one.
        return isIncremental || key.isString()
                ? encoder.beginKey(key)
                : encoder.beginRestoredKey(key);
    }

    @Override
    public ValueSink beginAuxiliaryRecord() {
        throw new IllegalStateException("A snapshot of slots has no auxiliary records");
    }

    @Override
    public void fail(RuntimeException cause) {
        error = String.valueOf(cause.getMessage());
    }

    @Override
    public void finish() {
        endMainValue();
        flushMainChunk();
        isScanning = false;
    }

    private void endMainValue() {
        requireValueEnded(mainEncoder);
        if (isInsideLargeValue) {
            isInsideLargeValue = false;
            requireValueEnded(deferredEncoder);
            flushMainChunk();
            flushDeferredChunk();
            if (deferredKeys != null) {
                queuedBytes += deferredKeys.size();
                queue.add(deferredKeys);
                deferredKeys = null;
            }
        }
    }

    private void requireValueEnded(CommandSnapshotEncoder encoder) {
        if (encoder.isInsideValue() && error == null) {
            error = "a value could not be serialized, or needs a RESTORE payload above 512 MB";
        }
    }

    private void flushMainChunk() {
        if (mainChunk.size() > 0) {
            queue.getLast().append(mainChunk.array(), 0, mainChunk.size());
            queuedBytes += mainChunk.size();
            mainChunk.clear();
        }
    }

    private void flushDeferredChunk() {
        if (deferredChunk.size() > 0) {
            if (deferredKeys == null) {
                deferredKeys = new SpooledOutput(spools, MEMORY_BYTES);
            }
            deferredKeys.append(deferredChunk.array(), 0, deferredChunk.size());
            deferredChunk.clear();
        }
    }

    @Override
    public long sendTo(SendBuffer.Drain drain, long maxBytes) {
        while (queue.size() > 1
                && queue.element().size() == 0
                && queue.element().failure() == null) {
            queue.remove().close();
        }
        long count =
                queue.element()
                        .sendTo(
                                drain,
                                Math.min(Math.min(maxBytes, MAX_BACKLOG_BYTES), getReadyBytes()));
        sentBytes += Math.max(count, 0);
        return count;
    }

    @Override
    public long getReadyBytes() {
        return error != null ? 0 : (hasPause() ? pauseOffsets.element() : queuedBytes) - sentBytes;
    }

    @Override
    public long getHeldBytes() {
        return Math.min(getUnsentBytes(), MEMORY_BYTES);
    }

    @Override
    public long getLimitedBytes() {
        return 0;
    }
}
