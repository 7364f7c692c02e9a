package dev.aerie.redis.core.memory;

import dev.aerie.redis.core.client.CallContext;
import dev.aerie.redis.store.EvictionPolicy;
import dev.aerie.redis.store.Store;
import java.util.function.BooleanSupplier;

/**
 * Evicts keys and paces compaction, for {@code maxmemory} and for the {@link MemoryBudget} alike:
 * whichever leaves less for the data decides.
 */
public final class MemoryLimit {
    /**
     * Eviction stays this fraction of the system's limit below the write limit, for gaps in pages.
     */
    private static final int SLACK_DIVISOR = 20;

    /** If only blessed keys are left, {@code maxmemory} may be exceeded by this fraction. */
    private static final int NO_EVICT_OVERSHOOT_DIVISOR = 4;

    private final MaxMemory maxMemory;
    private final MemoryBudget budget;
    private final Eviction eviction;
    private final Compaction compaction;
    private final ClientEviction clientEviction;
    private final Store store;
    private final CallContext context;
    private boolean nearBudget;
    private boolean active;

    /** Whether the budget has been measured since the heap was last checked for garbage. */
    private boolean heapUnchecked;

    MemoryLimit(
            MaxMemory maxMemory,
            MemoryBudget budget,
            Eviction eviction,
            Compaction compaction,
            ClientEviction clientEviction,
            Store store,
            CallContext context) {
        this.maxMemory = maxMemory;
        this.budget = budget;
        this.eviction = eviction;
        this.compaction = compaction;
        this.clientEviction = clientEviction;
        this.store = store;
        this.context = context;
        budget.setMeasurementListener(this::onMeasured);
        maxMemory.follow(() -> {
            updateLimits();
            eviction.markWithinLimit();
        });
    }

    /** Disables eviction and OOM errors for {@code maxmemory} while {@code condition} holds. */
    public void ignoreWhile(BooleanSupplier condition) {
        eviction.addExemption(condition);
    }

    public long getMaxMemoryBytes() {
        return maxMemory.getLimitBytes();
    }

    /** Returns whether a limit is exceeded, and the policy allows no eviction. */
    public boolean isExhausted() {
        return store.evictor().policy() == EvictionPolicy.NOEVICTION
                && (budget.isNearLimit()
                        || (maxMemory.getExcessBytes() > 0 && !eviction.isExempt()));
    }

    /** Whether either limit applies now. */
    boolean isActive() {
        return active;
    }

    boolean isNearBudget() {
        return nearBudget;
    }

    /**
     * Runs a slice of eviction, and returns false if {@code maxmemory} is exceeded and nothing can
     * be evicted.
     */
    boolean evictExcess() {
        if (maxMemory.getLimitBytes() == 0 && !nearBudget) {
            eviction.markWithinLimit();
            return true;
        }
        if (maxMemory.getExcessBytes() > 0 && isBetweenCommands()) {
            clientEviction.enforceLimit();
        }
        if (heapUnchecked && budget.getFreeBytes() < getSlackBytes()) {
            budget.collectHeap();
            heapUnchecked = false;
        }
        long excessBytes = maxMemory.getExcessBytes();
        if (nearBudget && eviction.isAllowed()) {
            excessBytes =
                    Math.max(
                            excessBytes,
                            store.usedBytes()
                                    - store.snapshotRetainedBytes()
                                    - getBudgetedDataBytes());
        }
        boolean fits = true;
        if (excessBytes <= 0) {
            eviction.markWithinLimit();
        } else if (eviction.mayRun()) {
            fits =
                    eviction.runSlice(excessBytes, getEffectiveLimitBytes())
                            || maxMemory.getExcessBytes() <= getToleratedExcessBytes();
        }
        if (compaction.isBehind() && isBetweenCommands()) {
            compaction.runPacedSlices();
        }
        return fits;
    }

    private long getToleratedExcessBytes() {
        return store.evictor().isBlockedByNoEvictKeys()
                ? maxMemory.getLimitBytes() / NO_EVICT_OVERSHOOT_DIVISOR
                : 0;
    }

    /** The size to which eviction holds the data for the sake of the budget. */
    private long getBudgetedDataBytes() {
        return store.touchedBytes() + budget.getFreeBytes() - getSlackBytes();
    }

    private long getSlackBytes() {
        return budget.getLimitBytes() / SLACK_DIVISOR;
    }

    /** The lower of the two limits that apply now, or 0 if neither does. */
    private long getEffectiveLimitBytes() {
        long maxBytes = maxMemory.getLimitBytes();
        if (!nearBudget) {
            return maxBytes;
        }
        return Math.clamp(getBudgetedDataBytes(), 1, maxBytes == 0 ? Long.MAX_VALUE : maxBytes);
    }

    /** It is not, in the nested iteration of a long script. */
    private boolean isBetweenCommands() {
        return context.current() == null;
    }

    void runCronTask() {
        budget.refresh();
        updateLimits();
        evictExcess();
    }

    /** Runs another slice of an unfinished eviction, and returns whether more remain. */
    boolean continueEviction() {
        if (!eviction.isUnfinished() || !eviction.mayRun()) {
            return false;
        }
        evictExcess();
        return eviction.isUnfinished();
    }

    /** It may be called in the middle of an allocation. */
    private void onMeasured() {
        heapUnchecked = true;
        updateLimits();
    }

    private void updateLimits() {
        nearBudget =
                budget.getFreeBytes() < getSlackBytes() + budget.getMarginBytes()
                        || store.isExhausted();
        active = maxMemory.getLimitBytes() != 0 || nearBudget;
        compaction.setLimit(getEffectiveLimitBytes());
    }
}
