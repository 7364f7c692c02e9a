package dev.aerie.redis.persistence.snapshot;

import dev.aerie.redis.persistence.disk.Spool;
import dev.aerie.redis.store.rdb.Crc64;
import dev.aerie.redis.store.rdb.RdbCompressor;
import dev.aerie.redis.store.rdb.RdbOutput;
import dev.aerie.redis.store.spi.AllocationBudget;
import java.io.IOException;
import java.util.Queue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntSupplier;
import org.jctools.queues.atomic.SpscAtomicArrayQueue;
import org.jctools.queues.atomic.SpscUnboundedAtomicArrayQueue;
import org.jspecify.annotations.Nullable;

/**
 * The writer thread of one snapshot. It compresses and checksums the chunks from the event loop,
 * and writes them to the target.
 */
final class SnapshotWriterThread {
    /** The position of a chunk in the output. */
    enum Kind {
        IN_ORDER,
        /** Whole values that arrived in the middle of a sliced one, and must follow it. */
        DEFERRED,
        /** The sliced value ends with this chunk. */
        END_OF_SLICED_VALUE,
        LAST,
        LAST_BEFORE_CHECKSUM
    }

    /**
     * {@code keyDelayMicros} supplies {@code rdb-key-save-delay}, which may change during a save.
     */
    record Options(boolean compresses, boolean checksums, IntSupplier keyDelayMicros) {}

    private record Chunk(Kind kind, RdbOutput bytes, int keys) {}

    private static final int CHUNK_CAPACITY = RdbOutput.CHUNK_BYTES + RdbOutput.CHUNK_BYTES / 4;
    private static final int SPARE_CHUNKS = 32;

    /** Enough to reuse the chunks of the longest strings that are buffered for compression. */
    private static final long MAX_SPARE_BYTES = 10 << 20;

    /** The scan pauses above this backlog, and resumes below half of it. */
    private static final long SCAN_PAUSE_BACKLOG_BYTES = 768 * 1024;

    /** Above this backlog, compression is skipped in order to catch up with writers. */
    private static final long SKIP_COMPRESSION_BACKLOG_BYTES = 16 << 20;

    /** Above this backlog, the event loop blocks on the writer thread. */
    private static final long MAX_BACKLOG_BYTES = 64 << 20;

    /** The same limit while the memory budget is nearly exhausted. */
    private static final long LOW_MEMORY_BACKLOG_BYTES = 4 << 20;

    private static final long MAX_WAIT_NANOS = 1_000_000_000;
    private static final long DELAY_STEP_NANOS = 100_000_000;

    private final Queue<Chunk> chunks = new SpscUnboundedAtomicArrayQueue<>(64);
    private final Queue<RdbOutput> spareBuffers = new SpscAtomicArrayQueue<>(SPARE_CHUNKS);
    private final AtomicLong backlogBytes = new AtomicLong();
    private final AtomicLong spareBytes = new AtomicLong();
    private final SnapshotTarget target;
    private final Options options;
    private final Spool deferredValues;
    private final Runnable wakeLoop;
    private final Thread loopThread = Thread.currentThread();
    private final Thread thread = Thread.ofPlatform().name("aerie-snapshot").unstarted(this::run);
    private volatile @Nullable IOException failure;
    private volatile boolean loopAwaitsCapacity;
    private volatile boolean finished;
    private volatile boolean ended;
    private AllocationBudget budget = AllocationBudget.UNLIMITED;
    private long checksum;

    SnapshotWriterThread(
            SnapshotTarget target, Options options, Spool deferredValues, Runnable wakeLoop) {
        this.target = target;
        this.options = options;
        this.deferredValues = deferredValues;
        this.wakeLoop = wakeLoop;
    }

    /** Starts the thread. Chunks that wait for it are charged to {@code memoryBudget}. */
    void start(AllocationBudget memoryBudget) {
        budget = memoryBudget;
        thread.start();
    }

    /** Returns whether the scan may continue. If not, the event loop is woken once it may. */
    boolean hasCapacity() {
        loopAwaitsCapacity = backlogBytes.get() > SCAN_PAUSE_BACKLOG_BYTES;
        return backlogBytes.get() <= SCAN_PAUSE_BACKLOG_BYTES || failure != null;
    }

    /** Moves the content of {@code output} to the queue. */
    void enqueueChunk(Kind kind, RdbOutput output, int keys) {
        // While memory is low the backlog may not grow, so each chunk waits for another to be
        // written.
        boolean fits = budget.tryReserveHeap(output.size()) && !budget.isNearLimit();
        long maxBytes =
                fits
                        ? MAX_BACKLOG_BYTES
                        : Math.clamp(
                                backlogBytes.get() - 1,
                                LOW_MEMORY_BACKLOG_BYTES,
                                MAX_BACKLOG_BYTES);
        for (long start = System.nanoTime(); backlogBytes.get() > maxBytes && failure == null; ) {
            LockSupport.parkNanos(100_000);
            if (System.nanoTime() - start > MAX_WAIT_NANOS) {
                abort(
                        new IOException(
                                "The disk is too slow: the snapshot's write backlog stayed above "
                                        + maxBytes
                                        + " bytes for 1 second"));
            }
        }
        if (failure != null) {
            output.clear();
            return;
        }
        RdbOutput bytes = spareBuffers.poll();
        if (bytes == null) {
            bytes = new RdbOutput(CHUNK_CAPACITY);
        } else {
            spareBytes.addAndGet(-bytes.array().length);
        }
        bytes.swapContents(output);
        backlogBytes.addAndGet(bytes.size());
        chunks.add(new Chunk(kind, bytes, keys));
        LockSupport.unpark(thread);
    }

    void abort(IOException cause) {
        if (failure == null) {
            failure = cause;
        }
        LockSupport.unpark(thread);
    }

    boolean hasEnded() {
        return ended;
    }

    /** Blocks until the thread has exited. Returns the failure, or null after success. */
    @Nullable IOException join() {
        while (!ended) {
            LockSupport.parkNanos(1_000_000);
        }
        return finished ? null : failure;
    }

    private void run() {
        try (deferredValues) {
            RdbCompressor compressor = options.compresses() ? new RdbCompressor() : null;
            while (failure == null && !finished) {
                Chunk chunk = chunks.poll();
                if (chunk == null) {
                    LockSupport.park();
                } else {
                    writeChunk(chunk, compressor);
                }
            }
        } catch (IOException e) {
            abort(e);
        } catch (RuntimeException | VirtualMachineError e) {
            abort(new IOException(e.toString(), e));
        } finally {
            chunks.clear();
            target.release();
            ended = true;
            wakeEventLoop();
        }
    }

    private void writeChunk(Chunk chunk, @Nullable RdbCompressor compressor) throws IOException {
        RdbOutput plain = chunk.bytes();
        RdbOutput bytes =
                compressor == null || backlogBytes.get() > SKIP_COMPRESSION_BACKLOG_BYTES
                        ? plain
                        : compressor.compress(plain);
        if (chunk.kind() == Kind.DEFERRED) {
            deferredValues.write(bytes.array(), 0, bytes.size());
        } else {
            write(bytes.array(), bytes.size());
        }
        applyKeyDelay(chunk.keys());
        if (chunk.kind() == Kind.END_OF_SLICED_VALUE) {
            var piece = new byte[RdbOutput.CHUNK_BYTES];
            for (int count;
                    failure == null
                            && (count = deferredValues.read(piece, 0, piece.length)) > 0; ) {
                write(piece, count);
            }
        } else if (chunk.kind() != Kind.IN_ORDER
                && chunk.kind() != Kind.DEFERRED
                && failure == null) {
            finish(chunk.kind());
        }
        recycleBuffer(plain);
    }

    private void write(byte[] bytes, int length) throws IOException {
        if (options.checksums()) {
            checksum = Crc64.update(checksum, bytes, 0, length);
        }
        target.write(bytes, 0, length);
    }

    private void finish(Kind kind) throws IOException {
        if (kind == Kind.LAST_BEFORE_CHECKSUM) {
            var footer = new RdbOutput(Long.BYTES);
            footer.putFixed(checksum, Long.BYTES);
            target.write(footer.array(), 0, footer.size());
        }
        target.finish();
        finished = true;
    }

    private void applyKeyDelay(int keys) {
        long start = System.nanoTime();
        while (failure == null) {
            long nanos = options.keyDelayMicros().getAsInt() * 1_000L * keys;
            long remainingNanos = nanos - (System.nanoTime() - start);
            if (remainingNanos <= 0) {
                return;
            }
            LockSupport.parkNanos(Math.min(remainingNanos, DELAY_STEP_NANOS));
        }
    }

    private void recycleBuffer(RdbOutput bytes) {
        long backlog = backlogBytes.addAndGet(-bytes.size());
        bytes.clear();
        int capacity = bytes.array().length;
        if (spareBytes.get() + capacity <= MAX_SPARE_BYTES && spareBuffers.offer(bytes)) {
            spareBytes.addAndGet(capacity);
        }
        if (loopAwaitsCapacity && backlog <= SCAN_PAUSE_BACKLOG_BYTES / 2) {
            loopAwaitsCapacity = false;
            wakeEventLoop();
        }
    }

    private void wakeEventLoop() {
        LockSupport.unpark(loopThread);
        wakeLoop.run();
    }
}
