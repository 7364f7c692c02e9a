package dev.aerie.modules.search.support;

/**
 * One slice of a long operation. Loops report their work, and stop once the slice's time is over.
 * The system's clock only decides when other clients run, never a result.
 */
public final class WorkBudget {
    /** The work between two readings of the clock. */
    private static final int UNITS_PER_CHECK = 4_096;

    private final long sliceNanos;
    private long endNanos;
    private long remainingUnits = UNITS_PER_CHECK;
    private long overrunUnits;
    private boolean isStarted;
    private boolean isExhausted;

    /** Starts a slice of about {@code sliceNanos}. */
    public WorkBudget(long sliceNanos) {
        this.sliceNanos = sliceNanos;
    }

    /** Counts {@code units} of about 10 ns each, and returns whether the slice may continue. */
    public boolean spend(long units) {
        remainingUnits -= units;
        if (remainingUnits < 0) {
            readClock();
        }
        return !isExhausted;
    }

    public boolean isExhausted() {
        return isExhausted;
    }

    /** Returns about how many units have been spent since the slice's time was over. */
    public long getOverrunUnits() {
        return overrunUnits;
    }

    private void readClock() {
        overrunUnits += isExhausted ? UNITS_PER_CHECK - remainingUnits : 0;
        long nowNanos = System.nanoTime();
        if (!isStarted) {
            isStarted = true;
            endNanos = nowNanos + sliceNanos;
        }
        isExhausted = nowNanos - endNanos >= 0;
        remainingUnits = UNITS_PER_CHECK;
    }
}
