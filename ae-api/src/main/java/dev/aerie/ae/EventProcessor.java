package dev.aerie.ae;

import static dev.aerie.ae.EventLoop.ALL_EVENTS;
import static dev.aerie.ae.EventLoop.CALL_AFTER_SLEEP;
import static dev.aerie.ae.EventLoop.CALL_BEFORE_SLEEP;
import static dev.aerie.ae.EventLoop.DONT_WAIT;
import static dev.aerie.ae.EventLoop.FILE_EVENTS;
import static dev.aerie.ae.EventLoop.TIME_EVENTS;

import dev.aerie.ae.FileEvents.FiredEvents;
import dev.aerie.ae.spi.Backend;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Runs loop iterations: before-sleep hook, poll, after-sleep hook, file events, tasks, timers. */
final class EventProcessor {
    private final FileEvents fileEvents;
    private final TimeEvents timeEvents;
    private final TaskQueue taskQueue;
    private final Consumer<Throwable> errorHandler;
    private final BusyPoller busyPoller;
    private final FiredEvents outermost = new FiredEvents();
    private final BooleanSupplier workCheck = this::pollForWork;

    /** The fired list of the innermost running iteration. */
    private @Nullable FiredEvents current;

    private @Nullable Thread ownerThread;

    @Nullable Runnable beforeSleep;
    @Nullable Runnable afterSleep;
    boolean dontWait;

    EventProcessor(
            FileEvents fileEvents,
            TimeEvents timeEvents,
            TaskQueue taskQueue,
            LoopOptions options) {
        this.fileEvents = fileEvents;
        this.timeEvents = timeEvents;
        this.taskQueue = taskQueue;
        errorHandler = options.errorHandler();
        busyPoller = new BusyPoller(options.spin(), System::nanoTime);
    }

    /**
     * Runs one iteration.
     *
     * @param stoppable whether a pending stop request makes the poll non-blocking
     */
    int processEvents(EventLoop loop, int flags, boolean stoppable) {
        bindToCurrentThread();
        FiredEvents outer = current;
        try {
            if (outer == null) {
                current = outermost;
                return runIteration(loop, flags, outermost, /* nested= */ false, stoppable);
            }
            fileEvents.setDispatchSuspended(outer, true);
            current = outer.getNested();
            return runIteration(loop, flags & ~TIME_EVENTS, current, /* nested= */ true, stoppable);
        } finally {
            current = outer;
            if (outer != null) {
                fileEvents.setDispatchSuspended(outer, false);
            }
        }
    }

    private int runIteration(
            EventLoop loop, int flags, FiredEvents fired, boolean nested, boolean stoppable) {
        if ((flags & ALL_EVENTS) == 0) {
            return 0;
        }
        if ((flags & CALL_BEFORE_SLEEP) != 0) {
            runGuarded(beforeSleep);
        }
        if (taskQueue.isClosed()) {
            return 0;
        }
        taskQueue.clearWakeUp();
        boolean runsTasks = !nested && (flags & EventLoop.SKIP_TASKS) == 0;
        boolean hasPendingRequest =
                (runsTasks && taskQueue.getTaskCount() > 0)
                        || (stoppable && taskQueue.isStopping());
        awaitEvents(flags, hasPendingRequest ? 0 : computeTimeoutMillis(flags), fired);
        long timerSequenceLimit = timeEvents.getNextSequence();
        if ((flags & CALL_AFTER_SLEEP) != 0) {
            runGuarded(afterSleep);
        }

        int processed = (flags & FILE_EVENTS) != 0 ? fileEvents.dispatch(loop, fired) : 0;
        if (runsTasks) {
            // The count is read first, so that a task that resubmits itself cannot starve I/O.
            for (int remainingTasks = taskQueue.getTaskCount();
                    remainingTasks > 0;
                    remainingTasks--) {
                runGuarded(taskQueue.pollTask());
            }
        }
        return (flags & TIME_EVENTS) != 0
                ? processed + timeEvents.runExpired(timerSequenceLimit)
                : processed;
    }

    private int computeTimeoutMillis(int flags) {
        if (dontWait || (flags & DONT_WAIT) != 0) {
            return 0;
        }
        return (flags & TIME_EVENTS) != 0 ? timeEvents.getMillisUntilNearest() : Backend.FOREVER;
    }

    /** Blocks until an event, a wake-up or {@code timeoutMillis}, retrying after signals. */
    private void awaitEvents(int flags, int timeoutMillis, FiredEvents fired) {
        boolean pollsSockets = (flags & FILE_EVENTS) != 0;
        if (!pollsSockets) {
            fileEvents.poll(0, fired); // A backend may have queued writes for its next poll.
        } else if (timeoutMillis != 0 && fired == outermost && busyPoller.pollForWork(workCheck)) {
            return;
        }
        long deadlineNanos = timeoutMillis > 0 ? System.nanoTime() + timeoutMillis * 1_000_000L : 0;
        int remainingMillis = timeoutMillis != 0 && taskQueue.beginBlocking() ? timeoutMillis : 0;
        boolean interrupted = false;
        do {
            // Selector.select and Object.wait do not block while the interrupt flag is set.
            interrupted |= Thread.interrupted();
            if (pollsSockets) {
                fileEvents.poll(remainingMillis, fired);
            } else {
                taskQueue.awaitWakeUp(remainingMillis);
            }
            if ((pollsSockets && !fired.isEmpty()) || taskQueue.isWakeUpPending()) {
                break;
            }
            if (remainingMillis > 0) {
                remainingMillis = TimeEvents.toTimeoutMillis(deadlineNanos - System.nanoTime());
            }
        } while (remainingMillis != 0);
        if (timeoutMillis != 0) {
            taskQueue.endBlocking();
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }

    private boolean pollForWork() {
        fileEvents.poll(0, outermost);
        return !outermost.isEmpty() || taskQueue.isWakeUpPending();
    }

    private void runGuarded(@Nullable Runnable action) {
        if (action != null) {
            try {
                action.run();
            } catch (Throwable error) {
                errorHandler.accept(error);
            }
        }
    }

    boolean isOwnerThread() {
        return ownerThread == null || ownerThread == Thread.currentThread();
    }

    /** Makes the calling thread the owner of a loop that it is closing. */
    void transferOwnership() {
        ownerThread = Thread.currentThread();
    }

    private void bindToCurrentThread() {
        Thread thread = Thread.currentThread();
        if (thread.equals(ownerThread)) {
            return;
        }
        if (ownerThread != null) {
            throw new IllegalStateException("The event loop is bound to thread " + ownerThread);
        }
        if (thread.isVirtual()) {
            throw new IllegalStateException(
                    "An event loop must run on a platform thread, not a virtual thread");
        }
        ownerThread = thread;
    }
}
