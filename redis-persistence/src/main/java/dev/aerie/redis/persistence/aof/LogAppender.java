package dev.aerie.redis.persistence.aof;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.aerie.redis.api.Clock;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.core.command.CommandTable;
import dev.aerie.redis.core.command.DebugSubcommands;
import dev.aerie.redis.core.info.Counter;
import dev.aerie.redis.core.info.InfoRegistry;
import dev.aerie.redis.core.memory.MemoryAccounting;
import dev.aerie.redis.core.propagation.Propagation;
import dev.aerie.redis.core.propagation.PropagationSink;
import dev.aerie.redis.core.runtime.Cron;
import dev.aerie.redis.core.stats.LatencyMonitor;
import dev.aerie.redis.log.Log;
import dev.aerie.redis.persistence.aof.AofSettings.Fsync;
import dev.aerie.redis.persistence.snapshot.Wakeup;
import dev.aerie.redis.store.Store;
import dev.aerie.redis.store.spi.AllocationBudget;
import java.io.IOException;
import java.lang.annotation.Target;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Appends propagated writes to the open log files, once per event loop iteration and before any
 * reply is sent.
 *
 * <p>The event loop calls write(2) itself unless that could block, behind a running fsync or under
 * {@code appendfsync always}. Then a writer thread does it. The loop waits briefly for that thread,
 * which keeps group commit effective, and otherwise continues while the dependent replies are held.
 */
final class LogAppender implements PropagationSink, AutoCloseable {
    private static final long WRITE_WAIT_NANOS = 1_000_000;
    private static final long FSYNC_WAIT_NANOS = 10_000_000;
    private static final long SECOND_NANOS = 1_000_000_000;
    private static final int MAX_BATCH_BYTES = 4 << 20;

    /** Above this many unwritten bytes, the event loop blocks on the disk. */
    private static final long MAX_BACKLOG_BYTES = 64 << 20;

    /** The same limit while the memory budget is nearly exhausted. */
    private static final long LOW_MEMORY_BACKLOG_BYTES = 1 << 20;

    private final Wakeup wakeLoop;
    private final Clock clock;
    private final Store store;
    private final Propagation propagation;
    private final LatencyMonitor latency;
    private final AofSettings settings;
    private final Counter delayedWriteCount = new Counter();
    private final DiskWorker writer = new DiskWorker("aerie-journal");
    private final LogSyncer syncer;
    private final DiskFailureState writeFailure;

    /** The head is running, or has failed and is retried each second. */
    private final ArrayDeque<DiskWorker.Task> pendingTasks = new ArrayDeque<>();

    private volatile IncrementFile[] files = {};
    private WriteBatch currentBatch = new WriteBatch();
    private @Nullable WriteBatch spareBatch;
    private @Nullable CompletableFuture<Optional<IOException>> runningTask;

    private Supplier<Fsync> fsyncPolicy = () -> Fsync.EVERYSEC;
    private Runnable releaseListener = () -> {};
    private boolean attached;
    private boolean holdingReplies;
    private boolean lastWriteWasSlow;
    private long writeDelayNanos;
    private long lastTimestampSecond;
    private long submittedNanos;
    private long lastCronNanos;

    // Offsets count the bytes appended since the server started.
    private long offset;

    /** The offset after the last write by a client. Replies do not wait for expirations. */
    private long clientWriteOffset;

    private long unitEndOffset;
    private long writtenOffset;

    LogAppender(
            AofSettings settings,
            Propagation propagation,
            Store store,
            LatencyMonitor latency,
            Wakeup wakeLoop,
            Clock clock,
            Log log) {
        this.wakeLoop = wakeLoop;
        this.clock = clock;
        this.store = store;
        this.propagation = propagation;
        this.latency = latency;
        this.settings = settings;
        syncer = new LogSyncer(() -> files, wakeLoop, log);
        writeFailure = new DiskFailureState("Error writing to the AOF file: ", log);
        lastCronNanos = clock.nanoTime();
    }

    void register(DebugSubcommands debug, InfoRegistry info, Cron cron, MemoryAccounting memory) {
        info.section(
                "persistence", fields -> fields.add("aof_delayed_fsync", delayedWriteCount.get()));
        info.onReset(delayedWriteCount::reset);
        info.section("memory", fields -> fields.add("mem_aof_buffer", getBufferBytes()));
        memory.addUncounted("aof.buffer", this::getBufferBytes);
        cron.schedule(Duration.ZERO, "append-only file", this::runCronTask);
        debug.add(
                "AOF-FLUSH-SLEEP microseconds",
                3,
                "Delays each write to the append-only file.",
                (call, _, reply) -> {
                    writeDelayNanos = call.asLong(2, 0, Integer.MAX_VALUE) * 1_000;
                    reply.ok();
                });
    }

    void setFsyncPolicy(Supplier<Fsync> fsyncPolicy) {
        this.fsyncPolicy = fsyncPolicy;
    }

    /** Sets the listener that runs when held replies may be sent. */
    void setReleaseListener(Runnable listener) {
        releaseListener = listener;
    }

    /** Appends all later writes to {@code file} as well. */
    void addFile(IncrementFile file) {
        sealBatch();
        files = Stream.concat(Arrays.stream(files), Stream.of(file)).toArray(IncrementFile[]::new);
        lastTimestampSecond = 0;
        if (!attached) {
            attached = true;
            propagation.attach(Target.FILE, this);
        }
        propagation.reselect(Target.FILE);
    }

    /** Closes {@code file}, and discards the writes that have not reached it. */
    void removeFile(IncrementFile file) {
        file.abandon();
        excludeFile(file);
        syncer.closeFile(file);
    }

    /**
     * Ends {@code file} with the writes so far and {@code trailer}. It is closed at the next sync.
     */
    void finishFile(IncrementFile file, byte[] trailer) {
        sealBatch();
        excludeFile(file);
        pendingTasks.add(() -> {
            file.write(ByteBuffer.wrap(trailer));
            syncer.addFinishedFile(file);
        });
    }

    private void excludeFile(IncrementFile file) {
        files =
                Arrays.stream(files)
                        .filter(candidate -> candidate != file)
                        .toArray(IncrementFile[]::new);
    }

    /** Appends the writes of the running transaction so far as a separate atomic unit. */
    void splitUnit() {
        if (attached) {
            propagation.splitUnit();
        }
    }

    /** Repeats a failed write without waiting for the cron. */
    void retryFailedWrite() {
        if (writeFailure.isFailing()) {
            advanceWrites(false, true);
        }
    }

    @Override
    public void beginUnit() {
        if (settings.timestampsEnabled.get()
                && store.database(0).now() / 1_000 > lastTimestampSecond) {
            lastTimestampSecond = store.database(0).now() / 1_000;
            byte[] stamp = ("#TS:" + lastTimestampSecond + "\r\n").getBytes(US_ASCII);
            append(stamp, 0, stamp.length);
        }
    }

    @Override
    public void append(byte[] resp, int from, int to) {
        if (to - from > currentBatch.capacity() - currentBatch.size()) {
            limitBacklog(to - from);
        }
        currentBatch.append(resp, from, to);
        offset += to - from;
    }

    @Override
    public void appendPart(byte[] resp, int from, int to) {
        append(resp, from, to);
        currentBatch.markPartial();
    }

    /**
     * Writes before the batch grows by {@code bytes}, since one command may append without bound.
     */
    private void limitBacklog(int bytes) {
        if (currentBatch.size() >= WriteBatch.MAX_RETAINED_BYTES / 4
                && pendingTasks.isEmpty()
                && mayWriteOnLoop()) {
            writeOnLoop();
            return;
        }
        if (bytes > MAX_BATCH_BYTES - currentBatch.size()) {
            sealBatch();
        }
        AllocationBudget budget = store.budget();
        boolean fits =
                budget.tryReserveHeap(2L * currentBatch.size() + bytes) && !budget.isNearLimit();
        if (getUnwrittenBytes() > (fits ? MAX_BACKLOG_BYTES : LOW_MEMORY_BACKLOG_BYTES)) {
            advanceWrites(true, false);
        }
    }

    @Override
    public void endUnit(boolean byCommand) {
        unitEndOffset = offset;
        if (byCommand) {
            clientWriteOffset = offset;
        }
    }

    @Override
    public long offset() {
        return offset;
    }

    @Override
    public long safeOffset() {
        return writtenOffset;
    }

    @Override
    public boolean commit() {
        syncer.collectResult();
        if (pendingTasks.isEmpty() && currentBatch.size() > 0 && mayWriteOnLoop()) {
            writeOnLoop();
        }
        if (!pendingTasks.isEmpty() || currentBatch.size() > 0) {
            advanceWrites(offset - writtenOffset > MAX_BACKLOG_BYTES, false);
        }
        if (holdingReplies && writtenOffset >= clientWriteOffset) {
            releaseListener.run();
        }
        holdingReplies = writtenOffset < clientWriteOffset;
        return !holdingReplies;
    }

    /**
     * Whether replies are being held, so that each call must be shown to the {@link
     * ReplyDependencyTracker}.
     */
    boolean isHoldingReplies() {
        return holdingReplies;
    }

    long syncedOffset() {
        return syncer.getSyncedOffset();
    }

    /** Returns the number of bytes that the running transaction or script has appended so far. */
    long getOpenUnitBytes() {
        return offset - unitEndOffset;
    }

    long getUnwrittenBytes() {
        return offset - writtenOffset;
    }

    private long getBufferBytes() {
        return currentBatch.capacity()
                - currentBatch.size()
                + getUnwrittenBytes()
                + (spareBatch == null ? 0 : spareBatch.capacity());
    }

    boolean isSyncing() {
        return syncer.isSyncing();
    }

    @Nullable IOException getFailure() {
        return writeFailure.isFailing() ? writeFailure.getFailure() : syncer.getFailure();
    }

    /** Returns whether an fsync has failed since the last call, so data may have been lost. */
    boolean getAndClearFsyncFailure() {
        return syncer.getAndClearFailure();
    }

    /** Once a second, starts an fsync and retries a failed write. */
    private void runCronTask() {
        long now = clock.nanoTime();
        if (now - lastCronNanos >= SECOND_NANOS && !syncer.isSyncing()) {
            lastCronNanos = now;
            advanceWrites(false, true);
            if (syncer.hasPendingWork()
                    || (syncedOffset() < writtenOffset && fsyncPolicy.get() != Fsync.NO)) {
                syncer.beginSync(writtenOffset);
            }
        }
        if (attached
                && files.length == 0
                && pendingTasks.isEmpty()
                && syncer.getFailure() == null
                && !syncer.isSyncing()) {
            attached = false;
            propagation.detach(Target.FILE);
            var _ = commit();
        }
    }

    /**
     * Returns whether the bytes before {@code endOffset} are durable, and if not starts an fsync.
     */
    boolean trySync(long endOffset) {
        var _ = commit();
        if (!attached || syncedOffset() >= endOffset || writtenOffset < endOffset) {
            return !attached || syncedOffset() >= endOffset;
        }
        if (fsyncPolicy.get() != Fsync.NO && !syncer.isSyncing() && syncer.getFailure() == null) {
            syncer.beginSync(writtenOffset);
        }
        return fsyncPolicy.get() == Fsync.NO;
    }

    /** Writes and syncs everything before it returns, and returns whether that worked. */
    boolean flush() {
        propagation.endUnit();
        advanceWrites(true, true);
        syncer.awaitResult();
        if (syncedOffset() < writtenOffset || syncer.hasPendingWork()) {
            syncer.beginSync(writtenOffset);
            syncer.awaitResult();
        }
        return getFailure() == null;
    }

    private boolean mayWriteOnLoop() {
        for (IncrementFile file : files) {
            if (!file.isOpen()) {
                return false;
            }
        }
        return !syncer.isSyncing() && fsyncPolicy.get() != Fsync.ALWAYS && writeDelayNanos == 0;
    }

    private void writeOnLoop() {
        currentBatch.setTargets(files, offset, false);
        try {
            currentBatch.run();
            currentBatch.clear();
            writtenOffset = offset;
        } catch (IOException e) {
            sealBatch();
            writeFailure.recordResult(e);
        }
    }

    private void sealBatch() {
        if (currentBatch.size() > 0) {
            currentBatch.setTargets(files, offset, fsyncPolicy.get() == Fsync.ALWAYS);
            pendingTasks.add(currentBatch);
            currentBatch = spareBatch == null ? new WriteBatch() : spareBatch;
            spareBatch = null;
        }
    }

    /** Submits pending tasks. If {@code waits}, blocks until all have run or one has failed. */
    private void advanceWrites(boolean waits, boolean retries) {
        boolean mayRetry = retries;
        while (true) {
            CompletableFuture<Optional<IOException>> future = runningTask;
            if (future == null) {
                if (pendingTasks.isEmpty()) {
                    sealBatch();
                }
                if (pendingTasks.isEmpty() || (writeFailure.isFailing() && !mayRetry)) {
                    return;
                }
                mayRetry = false;
                future = submitTask(waits);
            }
            if (!waits && !future.isDone()) {
                return;
            }
            runningTask = null;
            completeTask(future.join().orElse(null));
        }
    }

    private CompletableFuture<Optional<IOException>> submitTask(boolean waits) {
        submittedNanos = System.nanoTime();
        long dueNanos = submittedNanos + writeDelayNanos;
        DiskWorker.Task task = pendingTasks.element();
        CompletableFuture<Optional<IOException>> future =
                writer.submit(() -> {
                    for (long remainingNanos;
                            (remainingNanos = dueNanos - System.nanoTime()) > 0; ) {
                        LockSupport.parkNanos(remainingNanos);
                    }
                    task.run();
                });
        runningTask = future;
        if (!waits && !isDoneWithin(future, lastWriteWasSlow ? 0 : getWriteWaitNanos())) {
            delayedWriteCount.increment();
            var _ = future.thenRun(wakeLoop);
        }
        return future;
    }

    private long getWriteWaitNanos() {
        return fsyncPolicy.get() == Fsync.ALWAYS ? FSYNC_WAIT_NANOS : WRITE_WAIT_NANOS;
    }

    private static boolean isDoneWithin(CompletableFuture<?> future, long nanos) {
        try {
            future.get(nanos, TimeUnit.NANOSECONDS);
        } catch (TimeoutException | ExecutionException | InterruptedException _) {
            // The interrupt flag is not restored, since it would close the loop's file channels.
        }
        return future.isDone();
    }

    private void completeTask(@Nullable IOException failure) {
        long nanos = System.nanoTime() - submittedNanos;
        lastWriteWasSlow = nanos > getWriteWaitNanos();
        writeFailure.recordResult(failure);
        if (failure == null && pendingTasks.remove() instanceof WriteBatch batch) {
            latency.record(batch.syncs() ? "aof-fsync-always" : "aof-write", nanos);
            if (batch.syncs()) {
                syncer.recordSyncedWrite(writtenOffset, batch.endOffset());
            }
            writtenOffset = batch.endOffset();
            batch.clear();
            spareBatch = batch;
        }
    }

    /** Returns whether a buffered command may write {@code key}. */
    boolean isUnwritten(Bytes key, CommandTable commands) {
        for (DiskWorker.Task future : pendingTasks) {
            if (future instanceof WriteBatch batch && batch.mayWrite(key, commands)) {
                return true;
            }
        }
        return currentBatch.mayWrite(key, commands);
    }

    @Override
    public void close() {
        writer.close();
        syncer.forEachFinishedFile(this::removeFile);
        for (IncrementFile file : files) {
            syncer.closeFile(file);
        }
        syncer.close();
    }
}
