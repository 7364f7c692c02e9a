package dev.aerie.modules.search.index;

/** How often and when an index has been queried. */
public final class IndexUsage {
    private long useCount;
    private int dialectBits;
    private long idleSinceNanos;
    private boolean isIdleTimeKnown;

    /** Counts a use at {@code nowNanos} of the server's monotonic clock. */
    public void countUse(long nowNanos) {
        useCount++;
        resetIdleTime(nowNanos);
    }

    public void resetIdleTime(long nowNanos) {
        idleSinceNanos = nowNanos;
        isIdleTimeKnown = true;
    }

    public void countDialect(int dialect) {
        dialectBits |= 1 << dialect;
    }

    public long getUseCount() {
        return useCount;
    }

    /**
     * Returns the time since the last use or, for a loaded index without one, since the first call.
     */
    public long getIdleNanos(long nowNanos) {
        if (!isIdleTimeKnown) {
            resetIdleTime(nowNanos);
        }
        return nowNanos - idleSinceNanos;
    }

    public boolean hasUsedDialect(int dialect) {
        return (dialectBits & (1 << dialect)) != 0;
    }
}
