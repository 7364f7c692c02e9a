package dev.aerie.redis.store.spi;

/** The memory budget to which the store charges its allocations. */
public interface AllocationBudget {
    /** Grants every allocation. */
    AllocationBudget UNLIMITED =
            new AllocationBudget() {
                @Override
                public void charge(long bytes) {}

                @Override
                public void reserve(long bytes) {}

                @Override
                public boolean tryReserveHeap(long bytes) {
                    return true;
                }

                @Override
                public boolean isNearLimit() {
                    return false;
                }
            };

    /**
     * Charges {@code bytes} that are about to be allocated and cannot be denied. It neither throws
     * nor frees memory, so it may be called while a data structure is inconsistent.
     */
    void charge(long bytes);

    /**
     * Charges {@code bytes} that are about to be allocated, at a point where the running command
     * can be aborted without a leak. It may free deleted data, but evicts no key.
     *
     * @throws OutOfMemoryError if {@code bytes} do not fit and the command has not written yet
     */
    void reserve(long bytes);

    /** As {@link #reserve}, for transient heap memory. It returns false rather than throw. */
    boolean tryReserveHeap(long bytes);

    /** Whether the process is at its limit, so that caches and queues should not grow. */
    boolean isNearLimit();
}
