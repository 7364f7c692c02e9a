package dev.aerie.ae;

import dev.aerie.ae.spi.Backend;
import java.util.Queue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jctools.queues.atomic.MpscUnboundedAtomicArrayQueue;
import org.jspecify.annotations.Nullable;

/** The thread-safe part of a loop: task submission and stop requests. Both wake the loop. */
final class TaskQueue {
    private final Queue<Runnable> tasks = new MpscUnboundedAtomicArrayQueue<>(256);

    /** Set by the first producer after {@link #clearWakeUp}, so that a burst costs one wake-up. */
    private final AtomicBoolean wakeUpPending = new AtomicBoolean();

    private final Backend backend;
    private volatile boolean mayBlock;
    private volatile boolean stopping;
    private volatile boolean closed;

    TaskQueue(Backend backend) {
        this.backend = backend;
    }

    void addTask(Runnable task) {
        if (closed) {
            throw new RejectedExecutionException("The event loop is closed");
        }
        tasks.add(task);
        wakeUp();
    }

    void requestStop() {
        stopping = true;
        wakeUp();
    }

    /** Returns whether a stop was requested, and clears the request. */
    boolean getAndClearStopRequest() {
        if (!stopping) {
            return false;
        }
        stopping = false;
        return true;
    }

    boolean isStopping() {
        return stopping;
    }

    /**
     * Makes the next producer wake the loop. The caller must check for pending tasks afterwards.
     */
    void clearWakeUp() {
        if (wakeUpPending.get()) {
            wakeUpPending.set(false);
        }
    }

    int getTaskCount() {
        return tasks.size();
    }

    @Nullable Runnable pollTask() {
        return tasks.poll();
    }

    /**
     * Makes producers wake the backend until {@link #endBlocking}. A loop that is running or
     * busy-polling sees {@link #isWakeUpPending} without that system call. Returns false if a
     * wake-up is already pending, in which case the loop must not block.
     */
    boolean beginBlocking() {
        mayBlock = true; // Written before the read, as a producer does with the flags swapped.
        return !wakeUpPending.get();
    }

    void endBlocking() {
        mayBlock = false;
    }

    boolean isWakeUpPending() {
        return wakeUpPending.get();
    }

    /** Blocks, ignoring sockets, until a wake-up or for at most {@code timeoutMillis}. */
    @SuppressWarnings("WaitNotInLoop") // The caller loops.
    synchronized void awaitWakeUp(int timeoutMillis) {
        try {
            if (timeoutMillis != 0 && !wakeUpPending.get()) {
                wait(timeoutMillis == Backend.FOREVER ? 0 : timeoutMillis);
            }
        } catch (InterruptedException _) {
            Thread.currentThread().interrupt();
        }
    }

    boolean isClosed() {
        return closed;
    }

    /** Rejects further tasks and wake-ups, so that the backend's descriptors can be closed. */
    synchronized void close() {
        closed = true;
        tasks.clear();
    }

    private void wakeUp() {
        if (wakeUpPending.compareAndSet(false, true) && mayBlock) {
            synchronized (this) {
                if (!closed) {
                    backend.wakeUp();
                    notifyAll();
                }
            }
        }
    }
}
