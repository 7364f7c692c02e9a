package dev.aerie.redis.core.net;

import dev.aerie.redis.log.Log;
import java.util.Queue;
import org.jctools.queues.atomic.SpscAtomicArrayQueue;
import org.jctools.queues.atomic.SpscUnboundedAtomicArrayQueue;
import org.jspecify.annotations.Nullable;

/**
 * A single-producer queue of {@link IoBatch}es between two threads, which recycles delivered
 * batches.
 */
final class BatchQueue {
    private static final int MAX_SPARE_BATCHES = 8;

    private final Queue<IoBatch> sentBatches = new SpscUnboundedAtomicArrayQueue<>(64);
    private final Queue<IoBatch> spareBatches = new SpscAtomicArrayQueue<>(MAX_SPARE_BATCHES);
    private final Runnable wakeReceiver;
    private final Log log;
    private @Nullable IoBatch openBatch;
    private @Nullable IoBatch deliveringBatch;

    BatchQueue(Runnable wakeReceiver, Log log) {
        this.wakeReceiver = wakeReceiver;
        this.log = log;
    }

    /** For the sender: returns the batch to add to, with at least {@code bytes} free. */
    IoBatch getWritableBatch(int bytes) {
        if (openBatch != null && openBatch.getFreeBytes() < bytes) {
            flush();
        }
        if (openBatch == null) {
            IoBatch recycled = spareBatches.poll();
            openBatch = recycled != null ? recycled : new IoBatch();
        }
        return openBatch;
    }

    /** For the sender: has the receiver run a task, after all that was added before. */
    void send(Runnable task) {
        getWritableBatch(0).add((_, _, _, _) -> task.run(), 0, 0);
    }

    /** For the sender: hands over what has been added. */
    void flush() {
        if (openBatch != null && !openBatch.isEmpty()) {
            sentBatches.add(openBatch);
            openBatch = null;
            wakeReceiver.run();
        }
    }

    /** How many batches wait for the receiver. */
    int getBacklog() {
        return sentBatches.size();
    }

    /** For the receiver: delivers the batches that are waiting. It may be called from within. */
    void deliver() {
        int remainingCount = sentBatches.size();
        while (deliveringBatch != null || remainingCount-- > 0) {
            IoBatch batch = deliveringBatch != null ? deliveringBatch : sentBatches.poll();
            if (batch == null) {
                return;
            }
            deliveringBatch = batch;
            while (batch.hasNext()) {
                try {
                    batch.deliverNext();
                } catch (RuntimeException | OutOfMemoryError e) {
                    log.warning("A socket's handler failed", e);
                }
            }
            if (deliveringBatch == batch) {
                deliveringBatch = null;
            }
            if (batch.isDelivered()) {
                batch.clear();
                boolean _ = spareBatches.offer(batch); // one too many is left to the collector
            }
        }
    }
}
