package dev.aerie.lua;

/** The host's callbacks for interrupting a script and limiting its memory. */
public interface ExecutionMonitor {
    /** Never interrupts a script, and sets no memory limit beyond the heap's. */
    ExecutionMonitor NONE =
            new ExecutionMonitor() {
                @Override
                public void checkInterrupt() {}

                @Override
                public long getMemoryLimitBytes() {
                    return Long.MAX_VALUE;
                }
            };

    /**
     * Called periodically, at sub-millisecond intervals of work; a short run never calls it. It may
     * throw {@link LuaError#fatal} to abort the run.
     */
    void checkInterrupt();

    /**
     * Called with each {@link #checkInterrupt}. Returns whether the heap may grow by {@code bytes};
     * if not, the run is aborted.
     */
    default boolean tryReserve(long bytes) {
        return true;
    }

    /** Returns the maximum heap growth of one run. */
    long getMemoryLimitBytes();
}
