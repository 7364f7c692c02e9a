package dev.aerie.ae;

import dev.aerie.ae.spi.Backend;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The time events of a loop.
 *
 * <p>They form a binary heap in which each timer stores its index, so finding the nearest deadline
 * is O(1) and cancelling is O(log n). A timer wheel cannot report the nearest deadline, and {@code
 * PriorityQueue} cancels in O(n).
 */
final class TimeEvents {
    /** About 146 years: adding it to the elapsed time cannot overflow. */
    private static final long MAX_DELAY_NANOS = Long.MAX_VALUE / 2;

    private static final class Timer {
        final long id;
        final TimeProc proc;
        @Nullable Duration period;
        long deadlineNanos;

        /** Scheduling order. It breaks ties, and identifies timers scheduled in this iteration. */
        long sequence;

        int heapIndex;
        boolean deleted;

        Timer(long id, TimeProc proc) {
            this.id = id;
            this.proc = proc;
        }

        boolean isBefore(Timer other) {
            return deadlineNanos != other.deadlineNanos
                    ? deadlineNanos < other.deadlineNanos
                    : sequence < other.sequence;
        }
    }

    private final List<Timer> heap = new ArrayList<>();
    private final Map<Long, Timer> timersById = new HashMap<>();
    private final LongSupplier clock;
    private final Consumer<Throwable> errorHandler;
    private final long originNanos;
    private long nextId;
    private long nextSequence;

    TimeEvents(LongSupplier clock, Consumer<Throwable> errorHandler) {
        this.clock = clock;
        this.errorHandler = errorHandler;
        this.originNanos = clock.getAsLong();
    }

    long create(Duration delay, TimeProc proc) {
        var timer = new Timer(nextId++, proc);
        timer.heapIndex = heap.size();
        heap.add(timer);
        timersById.put(timer.id, timer);
        schedule(timer, delay);
        return timer.id;
    }

    boolean delete(long id) {
        Timer timer = timersById.remove(id);
        if (timer == null) {
            return false;
        }
        timer.deleted = true;
        Timer last = heap.removeLast();
        if (last.id != id) {
            last.heapIndex = timer.heapIndex;
            restoreHeapOrder(last);
        }
        return true;
    }

    int getMillisUntilNearest() {
        return heap.isEmpty()
                ? Backend.FOREVER
                : toTimeoutMillis(heap.getFirst().deadlineNanos - getElapsedNanos());
    }

    /** Rounds up, since a poll that woke early would spin through the remainder. */
    static int toTimeoutMillis(long nanos) {
        return Math.clamp(Math.ceilDiv(nanos, 1_000_000), 0, Integer.MAX_VALUE);
    }

    /** Returns the sequence number of the next timer to be scheduled, for {@link #runExpired}. */
    long getNextSequence() {
        return nextSequence;
    }

    /** Runs the expired timers scheduled before {@code sequenceLimit}, and returns their count. */
    int runExpired(long sequenceLimit) {
        long nowNanos = getElapsedNanos();
        int count = 0;
        while (!heap.isEmpty()) {
            Timer timer = heap.getFirst();
            if (timer.deadlineNanos > nowNanos || timer.sequence >= sequenceLimit) {
                break;
            }
            runTimer(timer);
            count++;
        }
        return count;
    }

    void clear() {
        heap.forEach(timer -> timer.deleted = true);
        heap.clear();
        timersById.clear();
    }

    private void runTimer(Timer timer) {
        try {
            timer.period = timer.proc.onTime(timer.id);
        } catch (Throwable error) {
            errorHandler.accept(error);
        } finally {
            if (timer.period == null) {
                delete(timer.id);
            } else if (!timer.deleted) {
                schedule(timer, timer.period);
            }
        }
    }

    private void schedule(Timer timer, Duration delay) {
        long delayNanos = Math.clamp(TimeUnit.NANOSECONDS.convert(delay), 0, MAX_DELAY_NANOS);
        timer.deadlineNanos = getElapsedNanos() + delayNanos;
        timer.sequence = nextSequence++;
        restoreHeapOrder(timer);
    }

    /** Sifts {@code timer} up or down from its heap index. */
    private void restoreHeapOrder(Timer timer) {
        int index = timer.heapIndex;
        while (index > 0 && timer.isBefore(heap.get((index - 1) / 2))) {
            int parent = (index - 1) / 2;
            setHeapEntry(heap.get(parent), index);
            index = parent;
        }
        for (int child = 2 * index + 1; child < heap.size(); child = 2 * index + 1) {
            if (child + 1 < heap.size() && heap.get(child + 1).isBefore(heap.get(child))) {
                child++;
            }
            if (!heap.get(child).isBefore(timer)) {
                break;
            }
            setHeapEntry(heap.get(child), index);
            index = child;
        }
        setHeapEntry(timer, index);
    }

    private void setHeapEntry(Timer timer, int index) {
        heap.set(index, timer);
        timer.heapIndex = index;
    }

    private long getElapsedNanos() {
        return clock.getAsLong() - originNanos;
    }
}
