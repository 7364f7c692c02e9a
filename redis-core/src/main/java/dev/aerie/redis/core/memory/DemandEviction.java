package dev.aerie.redis.core.memory;

import dev.aerie.redis.api.Flag;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.core.client.BudgetExceededError;
import dev.aerie.redis.core.client.CallContext;
import dev.aerie.redis.core.client.Invocation;
import dev.aerie.redis.store.Database;
import dev.aerie.redis.store.Store;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Frees the memory that one request needs from the {@link MemoryBudget}, by eviction and
 * compaction. It works at once rather than in slices, since the request takes time in proportion
 * too.
 */
final class DemandEviction {
    /** Evicted keys free less than their size if they leave gaps, or if a snapshot holds them. */
    private static final int MAX_ROUNDS = 8;

    /** So that the next requests need not wait too. It doubles with each round that falls short. */
    private static final long EXTRA_EVICTED_BYTES = 2 << 20;

    private static final int MAX_SNAPSHOT_WAIT_MILLIS = 20;

    /** A command that stores nothing may have keys evicted for this fraction of the limit. */
    private static final int TRANSIENT_DIVISOR = 4;

    private final CallContext context;
    private final Store store;
    private final MemoryBudget budget;
    private final Eviction eviction;
    private final Compaction compaction;

    DemandEviction(
            MemoryBudget budget,
            Eviction eviction,
            Compaction compaction,
            Store store,
            CallContext context) {
        this.store = store;
        this.context = context;
        this.budget = budget;
        this.eviction = eviction;
        this.compaction = compaction;
    }

    /** Returns whether {@code bytes} fit the budget now. No key of {@code call} is evicted. */
    boolean tryFree(long bytes, boolean isTransient, @Nullable Invocation call) {
        long missingBytes = budget.reclaim(bytes, isTransient);
        if (missingBytes <= 0 || context.current() != null) {
            return missingBytes <= 0;
        }
        Set<Bytes> protectedKeys =
                call == null || !eviction.isAllowed() ? Set.of() : findKeys(call);
        long protectedBytes =
                call == null ? 0 : sumMemoryUsage(call.client().database(), protectedKeys);
        for (int round = 0; round < MAX_ROUNDS && missingBytes > 0; round++) {
            long heldBytes = store.snapshotRetainedBytes();
            releaseHeldValues(missingBytes);
            // The first round tries to do with the gaps and the deleted data that are there.
            long excessBytes =
                    missingBytes
                            - (heldBytes - store.snapshotRetainedBytes())
                            - (round == 0 ? store.reclaimableBytes() : 0);
            if (excessBytes > 0
                    && (!eviction.isAllowed()
                            || excessBytes > store.usedBytes() - protectedBytes
                            || !eviction.evictNow(
                                    excessBytes + (EXTRA_EVICTED_BYTES << round), protectedKeys))) {
                return false;
            }
            missingBytes = budget.reclaim(bytes, isTransient);
            if (missingBytes > 0) {
                compaction.compactNow(missingBytes);
                missingBytes = budget.reclaim(bytes, isTransient);
            }
        }
        return missingBytes <= 0;
    }

    /** Has a running snapshot write, and so free, about {@code bytes} of deleted values. */
    private void releaseHeldValues(long bytes) {
        long targetBytes = Math.max(0, store.snapshotRetainedBytes() - bytes);
        for (int waitedMillis = 0;
                store.snapshotRetainedBytes() > targetBytes
                        && store.isSnapshotting()
                        && waitedMillis < MAX_SNAPSHOT_WAIT_MILLIS
                        && eviction.isAllowed(); ) {
            if (!store.runSnapshotSlice()) {
                // The snapshot's writer thread unparks this once it has capacity.
                LockSupport.parkNanos(1_000_000);
                waitedMillis++;
            }
        }
    }

    /**
     * Frees memory for a second attempt of {@code call}, and returns whether it did. A call that
     * allocates step by step has an unknown need, so it gets twice what it had used.
     */
    boolean tryFreeForRetry(Invocation call, BudgetExceededError failure) {
        if (failure.missingBytes() >= MemoryBudget.UNAVAILABLE) {
            return false;
        }
        boolean isTransient = !call.entry().has(Flag.DENYOOM);
        long availableBytes =
                budget.getLimitBytes() - budget.reclaim(budget.getLimitBytes(), isTransient);
        long usedBytes = availableBytes - (failure.requestedBytes() - failure.missingBytes());
        long neededBytes = availableBytes + Math.max(failure.missingBytes(), usedBytes);
        return (!isTransient || neededBytes <= budget.getLimitBytes() / TRANSIENT_DIVISOR)
                && tryFree(neededBytes, isTransient, call);
    }

    private static Set<Bytes> findKeys(Invocation call) {
        Set<Bytes> keys = new HashSet<>();
        call.command().keyFinder().findKeys(call, (index, _) -> keys.add(call.arg(index)));
        return keys;
    }

    private static long sumMemoryUsage(Database database, Set<Bytes> keys) {
        return keys.stream().mapToLong(database::getMemoryUsage).sum();
    }
}
