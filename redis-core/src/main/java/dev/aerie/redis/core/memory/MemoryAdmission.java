package dev.aerie.redis.core.memory;

import dev.aerie.redis.api.Flag;
import dev.aerie.redis.core.client.BudgetExceededError;
import dev.aerie.redis.core.client.ClientRegistry;
import dev.aerie.redis.core.client.Invocation;
import dev.aerie.redis.core.command.InternalFlag;
import dev.aerie.redis.core.processor.MemoryCheck;
import dev.aerie.redis.core.processor.RejectionErrors;
import dev.aerie.redis.core.transaction.Transactions;
import dev.aerie.redis.log.Log;
import dev.aerie.redis.store.Store;
import org.jspecify.annotations.Nullable;

/** Rejects the commands for which neither {@code maxmemory} nor the budget has memory. */
public final class MemoryAdmission implements MemoryCheck {
    private static final String OVER_LIMIT =
            "OOM command not allowed when used memory > 'maxmemory'.";

    /** The budget's margin covers whatever a smaller request stores. */
    private static final long LARGE_REQUEST_BYTES = 256 << 10;

    /** More than an argument needs beside its own bytes, as an element and in an effect. */
    private static final long STORED_BYTES_PER_ARGUMENT = 64;

    /** The same on the heap, as a subscription, a watched key or a Lua string. */
    private static final long HEAP_BYTES_PER_ARGUMENT = 320;

    private final MemoryLimit limit;
    private final MemoryBudget budget;
    private final DemandEviction demandEviction;
    private final Transactions transactions;
    private final ClientRegistry clients;
    private final Store store;
    private final Log log;
    private boolean wasOverLimit;
    private boolean hasLargeRequests;

    /** The data's size when a write was last rejected in this cron tick, or -1. */
    private long rejectedAtBytes = -1;

    MemoryAdmission(
            MemoryLimit limit,
            MemoryBudget budget,
            DemandEviction demandEviction,
            Transactions transactions,
            ClientRegistry clients,
            Store store,
            Log log) {
        this.limit = limit;
        this.budget = budget;
        this.demandEviction = demandEviction;
        this.transactions = transactions;
        this.clients = clients;
        this.store = store;
        this.log = log;
    }

    /** Records that a client has sent or queued {@code heldBytes} that have not run yet. */
    public void recordInputSize(long heldBytes) {
        if (heldBytes > LARGE_REQUEST_BYTES) {
            hasLargeRequests = true;
        }
    }

    @Override
    public boolean isLimited() {
        return hasLargeRequests || limit.isActive();
    }

    @Override
    public @Nullable String findMemoryError(Invocation call) {
        wasOverLimit = !limit.evictExcess();
        if (wasOverLimit && transactions.needsMemory(call)) {
            return OVER_LIMIT;
        }
        return limit.isNearBudget() || hasLargeRequests
                ? checkBudget(call, transactions.needsMemory(call))
                : null;
    }

    @Override
    public @Nullable String findNestedMemoryError(Invocation call, boolean appliesMaxMemory) {
        if (!isLimited() || !call.entry().has(Flag.DENYOOM)) {
            return null;
        }
        return appliesMaxMemory && wasOverLimit ? OVER_LIMIT : checkBudget(call, true);
    }

    @Override
    public boolean tryFreeForRetry(Invocation call, BudgetExceededError failure) {
        return demandEviction.tryFreeForRetry(call, failure);
    }

    void runCronTask() {
        hasLargeRequests &= clients.getHeapBytes() > LARGE_REQUEST_BYTES;
        rejectedAtBytes = -1;
        limit.runCronTask();
    }

    /**
     * A command cannot be aborted after its first write, so the memory for the rest of a large
     * request's arguments must be there before it starts.
     */
    private @Nullable String checkBudget(Invocation call, boolean storesData) {
        if (!call.hasClientOrigin()) {
            return null;
        }
        long bytes = hasLargeRequests ? estimateRequestBytes(call, storesData) : 0;
        if (bytes <= LARGE_REQUEST_BYTES && !(storesData && budget.isNearLimit())) {
            return null;
        }
        // Until the data or the next measurement changes something, another attempt would fail too.
        if (rejectedAtBytes != store.usedBytes()
                && (!storesData || store.canAllocate(bytes))
                && demandEviction.tryFree(bytes, !storesData, call)) {
            return null;
        }
        if (budget.isNearLimit()) {
            rejectedAtBytes = store.usedBytes();
            log.warnOnceAMinute(
                    "memory budget",
                    "The process has nearly all the memory of its container or machine. Writes that need more now fail, unless maxmemory-policy allows eviction.");
        }
        return RejectionErrors.OVER_BUDGET;
    }

    private long estimateRequestBytes(Invocation call, boolean storesData) {
        if (call.entry().has(Flag.WRITE) || call.entry().has(Flag.READONLY)) {
            return storesData ? call.argumentBytes() + STORED_BYTES_PER_ARGUMENT * call.count() : 0;
        }
        if (call.entry().has(InternalFlag.EXECUTES_TRANSACTION)) {
            return storesData ? transactions.getQueuedBytes(call.client()) : 0;
        }
        return 2 * call.argumentBytes() + HEAP_BYTES_PER_ARGUMENT * call.count();
    }
}
